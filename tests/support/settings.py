"""Settings that aim everything at the fakes, and take the waiting out."""

from tests.support.bridge import ACCESS_TOKEN, OWNER_QQ, ROUTE_TOKEN

ADMIN_TOKEN = "admin-token-for-tests"


def aimed_at(model, bridge):
    return {
        "llm": {
            "baseUrl": model.url,
            "apiKey": "sk-key-for-tests",
            "model": "chat",
            "backgroundModel": "background",
        },
        "embeddings": {"enabled": False, "baseUrl": model.url},
        "identity": {"ownerQQ": [OWNER_QQ]},
        "schedule": {"enabled": False},
        "day": {"enabled": False},
        "limits": {"turnsPerMinute": 0},
        "qq": {
            "enabled": True,
            "apiBase": bridge.url,
            "accessToken": ACCESS_TOKEN,
            "routeToken": ROUTE_TOKEN,
            "allowedUsers": ["*"],
            "allowedGroups": ["*"],
            "debounce": {"enabled": False},
            "pacing": {"enabled": False},
        },
    }
