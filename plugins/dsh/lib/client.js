// Her entry in DSH's settings: a link to her own console.

window.__ModuleLoader__.load({
  id: 'dsh-fat-fish',
  factory: require => {
    const { createElement } = require('react')
    const link = { href: '/dsh-fat-fish/console', target: '_blank', rel: 'noopener' }
    const Page = () => createElement(
      'section',
      null,
      createElement('h2', null, '大肥鱼'),
      createElement('p', null, '她的性格、记忆、日记和提醒，都在她自己的控制台里。'),
      createElement('a', link, '打开控制台'),
    )
    const entry = { name: 'settings.section', id: 'fat-fish', order: 60, label: () => '大肥鱼' }
    return {
      inject: ['slots'],
      apply(ctx) {
        ctx.slots.inject('settings.section', () => ctx.slots.register(entry, Page))
      },
    }
  },
})
