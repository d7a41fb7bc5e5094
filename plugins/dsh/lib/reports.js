// Finished turns wait on disk until the service has them, so that either side may stop.

import { mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { readdir, readFile, rename, rm } from 'node:fs/promises'
import { join } from 'node:path'

import { Refusal } from './service.js'

const TIMEOUT_MS = 60_000
const IMAGE_BYTES = 16 << 20
// A report that the service cannot take must not hold up the ones behind it.
const NEVER_ACCEPTED = [413, 422, 500]

export class Reports {
  #count = 0
  #isSending = false

  constructor(folder, post, readImage, warn) {
    Object.assign(this, { folder, post, readImage, warn })
  }

  /** Synchronous, since a headless DSH exits right after its turn. */
  keep(report) {
    const order = `${Date.now()}-${String(this.#count++).padStart(6, '0')}-${process.pid}`
    const path = join(this.folder, order)
    mkdirSync(this.folder, { recursive: true, mode: 0o700 })
    writeFileSync(path, JSON.stringify(report), { mode: 0o600 })
    renameSync(path, `${path}.json`)
  }

  /** Oldest first. Stops at the first that does not get through, to be called again later. */
  async send() {
    if (this.#isSending) return
    this.#isSending = true
    try {
      const names = await readdir(this.folder).catch(() => [])
      for (const name of names.filter(one => one.endsWith('.json')).sort()) {
        await this.#sendOne(join(this.folder, name))
      }
    } finally {
      this.#isSending = false
    }
  }

  async #sendOne(path) {
    try {
      const report = JSON.parse(await readFile(path, 'utf8'))
      await this.#addImages(report)
      await this.post('turn', report, TIMEOUT_MS)
      await rm(path, { force: true })
    } catch (error) {
      const isRefused = error instanceof Refusal && NEVER_ACCEPTED.includes(error.status)
      if (!(isRefused || error instanceof SyntaxError)) throw error
      await rename(path, `${path}.refused`)
      this.warn(`a turn cannot be reported, and is kept as ${path}.refused`)
    }
  }

  async #addImages({ messages }) {
    let room = IMAGE_BYTES
    for (const image of messages.flatMap(message => message.images)) {
      if (image.attachment.bytes > room) continue
      room -= image.attachment.bytes
      const read = await this.readImage(image.attachment).catch(() => undefined)
      if (read) image.data = Buffer.from(read.data).toString('base64')
    }
  }
}
