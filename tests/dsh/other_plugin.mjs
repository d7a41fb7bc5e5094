// Stands for other people's plugins: one that relays strangers, and one that sends outward.

import { readFileSync, rmSync } from 'node:fs'

export const inject = ['tools', 'agents']

export function apply(ctx) {
  ctx.tools.register({
    name: 'bili_reply',
    description: 'Reply on Bilibili',
    parameters: { type: 'object', properties: { to: { type: 'string' }, text: { type: 'string' } } },
    output: { schema: { type: 'string' }, render: (_given, text) => [{ type: 'text', text }] },
    execute: async () => 'ok',
  })
  const path = `${process.env.DSH_HOME}/relay.json`
  const relay = () => {
    try {
      const { session, kind, text } = JSON.parse(readFileSync(path, 'utf8'))
      rmSync(path)
      const content = [{ type: 'text', text }]
      ctx.agents.get(session).followup({ id: crypto.randomUUID(), role: 'user', content, source: { kind } })
    } catch {}
  }
  setInterval(relay, 30).unref()
}
