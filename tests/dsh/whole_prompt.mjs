export const inject = ['systemPrompt']

export function apply(ctx) {
  ctx.systemPrompt.section({ name: 'whole', order: 0, text: 'You are an assistant.', complete: true })
}
