// Calls to her service.

/** The service answered, and said no. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message)
    this.status = status
  }
}

// Clipping may split a surrogate pair, and half of one is not valid JSON text for the service.
const wellFormed = (_key, value) => (typeof value === 'string' ? value.toWellFormed() : value)

export function connect(url, token) {
  return async function post(path, body, timeoutMs) {
    const response = await fetch(`${url}/dsh/${path}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify(body, wellFormed),
      redirect: 'error',
      signal: AbortSignal.timeout(timeoutMs),
    })
    if (response.ok) return response.json()
    const answer = await response.json().catch(() => null)
    throw new Refusal(response.status, answer?.error?.message ?? `HTTP ${response.status}`)
  }
}
