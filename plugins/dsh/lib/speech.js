// What she says first. Her service has written the words, so DSH's model is not asked.

import { SPEECH, ours } from './messages.js'

const TIMEOUT_MS = 5000
const CUE = '（对方没有发新消息，是你自己先开的口。）'

export async function poll(ctx, post, openSessions) {
  const controller = ctx.get('sessionController')
  const asked = { sessions: openSessions, canReopen: Boolean(controller) }
  const { speech } = await post('poll', asked, TIMEOUT_MS)
  if (!speech) return
  let shown = false
  try {
    const agent = ctx.agents.get(speech.session) ?? (await controller.resolveAgent(speech.session)).agent
    agent.followup(ours(CUE, { kind: SPEECH, words: speech.text }))
    shown = true
  } finally {
    await post('shown', { id: speech.id, shown }, TIMEOUT_MS)
  }
}

/** Her words as a model's answer, so that DSH shows and keeps them like any reply. */
export async function* asAnswer(text) {
  yield { type: 'block-start', index: 0, blockType: 'text' }
  yield { type: 'text-delta', index: 0, text }
  yield { type: 'block-end', index: 0, block: { type: 'text', text } }
  yield { type: 'finish', reason: { kind: 'stop' } }
}
