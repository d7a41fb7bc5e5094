// Fat Fish in DeepSeek Harness. This plugin only carries: her service holds every rule.

import { homedir } from 'node:os'
import { join } from 'node:path'

import { SPEECH } from './messages.js'
import { Reports } from './reports.js'
import { Refusal, connect } from './service.js'
import { asAnswer, poll } from './speech.js'
import { Talk } from './talk.js'

export const name = 'dsh-fat-fish'
export const inject = ['systemPrompt', 'tools', 'agents']

const SECTION = 'fat-fish:persona'
const POLL_MS = 2000

export function apply(ctx, config = {}) {
  const { token = '', contextTimeoutMs = 1000 } = config
  const url = (config.url ?? 'http://127.0.0.1:4399').replace(/\/+$/, '')
  const post = connect(url, token)
  const talks = new Map()
  const toSay = new Map()
  const warned = new Set()
  const warn = text => warned.has(text) || (warned.add(text), console.warn(`${name}: ${text}`))
  // Her service being away is usual. One that says no, to a wrong token say, needs a person.
  const quietly = work => work.catch(error => error instanceof Refusal && warn(error.message))
  const folder = join(process.env.DSH_HOME || join(homedir(), '.dsh'), 'fat-fish-reports')
  const reports = new Reports(folder, post, async ref => ctx.get('attachments').readImage(ref), warn)

  function talkWith(agent) {
    const { id, header } = agent.session
    if (talks.get(id)?.agent !== agent) {
      const parent = header.origin === 'subagent' ? talks.get(header.parentSession) : undefined
      talks.set(id, new Talk(agent, post, parent))
    }
    return talks.get(id)
  }

  ctx.on('agent/inbox/claimed', ({ agent, message }) => {
    const talk = talkWith(agent)
    if (message.source.kind === SPEECH) toSay.set(agent.session.id, message.source.words)
    else talk.claimed(message)
  })

  ctx.systemPrompt.section({
    name: SECTION,
    order: 60,
    interpolate: false, // character cards are full of {{…}}
    text: ({ agent }) => talks.get(agent?.session.id)?.brief.system ?? '',
  })

  // DSH has read its sections and tools before it asks us, so it must read them once more.
  ctx.on('system-prompt/assemble', async (_assembly, context, next) => {
    const talk = talks.get(context.agent?.session.id)
    if (!talk?.isDue) return next()
    await talk.fetchBrief(contextTimeoutMs)
    const assembly = await ctx.systemPrompt.assemble(context)
    talk.keepsSections = assembly.sections.some(section => section.name === SECTION)
    return assembly
  }, { prepend: true })

  ctx.on('agent/pre-step', async ({ agent }, next) => {
    const decision = await next()
    return decision.kind === 'enter' ? talkWith(agent).tell(decision) : decision
  })

  ctx.on('llm/stream', ({ sessionId, purpose }, next) => {
    const words = !purpose && toSay.get(sessionId)
    return words ? asAnswer(words) : next()
  })

  ctx.on('tools/result', (call, result) => {
    talks.get(call.agent?.session.id)?.usedTool(call, result)
  })

  ctx.on('session/event', (session, { type, data }) => {
    const talk = talks.get(session.id)
    // What she said first is in her journal already.
    if (type === 'assistant/message' && !toSay.delete(session.id)) talk?.answered(data.message)
    if (type !== 'turn/end') return
    toSay.delete(session.id)
    const report = talk?.ended()
    if (!report) return
    reports.keep(report)
    quietly(reports.send())
  })

  ctx.on('agent/disposed', ({ agent }) => {
    talks.delete(agent.session.id)
  })

  ctx.effect(() => {
    const callIn = () => {
      quietly(reports.send())
      quietly(poll(ctx, post, [...talks.keys()]))
    }
    const timer = setInterval(callIn, POLL_MS).unref()
    callIn()
    return () => {
      clearInterval(timer)
      for (const talk of talks.values()) talk.close()
    }
  })

  // The settings page cannot read this configuration, so its link comes here.
  ctx.inject(['webServer', 'connection'], web => web.effect(() => web.webServer.register({
    kind: 'prefix',
    path: `/${name}`,
    handler(request, response) {
      const rejection = web.connection.requestRejection(request)
      response.writeHead(rejection ?? 302, rejection ? {} : { location: `${url}/` }).end()
    },
  })))
}
