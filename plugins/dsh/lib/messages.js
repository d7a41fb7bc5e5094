// Translating DSH's messages, and taking ours back out of a session.

export const CONTEXT = 'fat-fish-context'
export const SPEECH = 'fat-fish'

// In the source of what stands in for a withdrawn message, so that it is withdrawn only once.
const WITHDRAWN = 'fat-fish-withdrawn'
const GONE = [{ type: 'text', text: '（已收回）' }]

const blocks = (content, type) => content.filter(block => block.type === type)

export const textOf = content => blocks(content, 'text').map(block => block.text).join('\n')

export function ours(text, source) {
  return { id: crypto.randomUUID(), role: 'user', content: [{ type: 'text', text }], source }
}

export function carried({ id, source, content }) {
  return {
    id,
    source: source.kind,
    at: Date.now(),
    text: textOf(content),
    images: blocks(content, 'image').map(({ attachment }) => ({ attachment })),
    files: blocks(content, 'file').map(({ attachment }) => attachment.name),
  }
}

/** DSH's log keeps the originals, but its model is no longer sent them. */
export function withdraw(session, isHerTool) {
  const herCalls = new Set()
  for (const seq of [...session.surface.nodes]) {
    const { type, data } = session.eventAt(seq)
    const replace = replacement => session.append(type, replacement, {
      surfaceOp: { op: 'replace', startSeq: seq, endSeq: seq },
      sourceEventSeqs: [seq],
    })
    if (type === 'user/message' && data.source.kind === CONTEXT) {
      replace(ours(GONE[0].text, { kind: WITHDRAWN }))
    } else if (type === 'assistant/message') {
      for (const call of blocks(data.message.content, 'tool-call')) {
        if (isHerTool(call.name)) herCalls.add(call.id)
      }
    } else if (type === 'tool/result' && herCalls.has(data.message.toolCallId)) {
      if (textOf(data.message.content) !== GONE[0].text) {
        replace({ ...data, message: { ...data.message, content: GONE } })
      }
    }
  }
}
