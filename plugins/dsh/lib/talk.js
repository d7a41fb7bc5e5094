// One session: its turn so far, and what the service last said to do in it.

import { CONTEXT, carried, ours, textOf, withdraw } from './messages.js'
import { Refusal } from './service.js'

const NO_BRIEF = { system: '', context: '', tools: [], afresh: true }
const TOOL_TIMEOUT_MS = 30_000
const LONGEST_ARGUMENT = 2000

const isHerTool = name => /^(fish_|diary$|diary_open$)/.test(name)
const clip = (_key, value) => (typeof value === 'string' ? value.slice(0, LONGEST_ARGUMENT) : value)

export class Talk {
  brief = NO_BRIEF
  /** A message has come that the service has not been asked about. */
  isDue = false
  /** A preset such as `minimal` drops our part of the system text. */
  keepsSections = true
  #turn = { messages: [], replies: [], results: [] }
  #briefedSources
  #isUntold = false
  #toldSystem
  #unregister = []

  constructor(agent, post, parent) {
    this.agent = agent
    this.post = post
    this.memo = parent?.memo
  }

  get #asked() {
    const { id, header } = this.agent.session
    const subagent = header.origin === 'subagent'
    return { session: id, subagent, messages: this.#turn.messages, memo: this.memo }
  }

  claimed(message) {
    this.#turn.messages.push(carried(message))
    this.isDue = true
  }

  answered({ content }) {
    this.#turn.replies.push(textOf(content))
  }

  usedTool({ name, arguments: given }, { isError }) {
    const clipped = JSON.parse(JSON.stringify(given ?? null, clip))
    this.#turn.results.push({ name, arguments: clipped, at: Date.now(), failed: Boolean(isError) })
  }

  /** The report of the turn, if there is anything to report. */
  ended() {
    const { messages, replies, results } = this.#turn
    const reply = replies.filter(Boolean).join('\n\n')
    const report = { ...this.#asked, at: Date.now(), reply, results }
    this.#turn = { messages: [], replies: [], results: [] }
    return messages.length ? report : undefined
  }

  async fetchBrief(timeoutMs) {
    this.isDue = false
    const sources = [...new Set(this.#turn.messages.map(message => message.source))].sort().join()
    const fetched = await this.post('context', this.#asked, timeoutMs).catch(() => undefined)
    if (fetched) {
      this.brief = fetched
    } else if (sources === this.#briefedSources) {
      const memo = this.memo && { ...this.memo, notes: {} }
      this.brief = { ...this.brief, context: '', afresh: false, memo }
    } else {
      this.brief = NO_BRIEF // only the service knows what a new speaker may see
    }
    this.memo = this.brief.memo
    this.#briefedSources = sources
    this.#isUntold = true
    this.#offerTools()
  }

  /** Add the brief to the step that DSH is about to take. */
  tell(decision) {
    if (!this.#isUntold) return decision
    const { system, context, afresh } = this.brief
    const isChanged = system !== this.#toldSystem
    if (afresh) withdraw(this.agent.session, isHerTool)
    this.#isUntold = false
    this.#toldSystem = system
    const texts = [!this.keepsSections && (afresh || isChanged) && system, context].filter(Boolean)
    return {
      ...decision,
      messages: [...decision.messages, ...texts.map(text => ours(text, { kind: CONTEXT }))],
      // Some models are sent a changed system text after the old one, unless a new series starts.
      ...(isChanged && { startsRequestSeries: true }),
    }
  }

  close() {
    for (const unregister of this.#unregister.splice(0)) unregister()
  }

  /** Registered on this agent alone, so that no other session or subagent sees them. */
  #offerTools() {
    this.close()
    this.#unregister = this.brief.tools.map(tool => this.agent.ctx.tools.register({
      ...tool,
      output: { schema: { type: 'string' }, render: (_given, text) => [{ type: 'text', text }] },
      execute: given => this.#useTool(tool.name, given),
    }))
  }

  async #useTool(name, given) {
    try {
      const call = { ...this.#asked, name, arguments: given }
      return (await this.post('tool', call, TOOL_TIMEOUT_MS)).text
    } catch (error) {
      throw new Error(error instanceof Refusal ? `没办成：${error.message}` : '她的服务没有回应，不知道办成没有')
    }
  }
}
