from http.client import HTTPConnection

from tests.support.bridge import signed


def test_the_event_after_an_oversized_one_arrives_on_the_same_connection(running, bridge):
    connection, statuses = HTTPConnection("127.0.0.1", running.port), []
    for text in ("a" * (3 << 20), "在吗"):
        connection.request("POST", "/qq/event", *signed(bridge.event(text)))
        with connection.getresponse() as response:
            statuses.append(response.status)
            response.read()
    connection.close()

    assert statuses == [413, 204]
