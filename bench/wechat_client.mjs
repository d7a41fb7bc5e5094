// The half of wechat_client.py that drives Tencent's client.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { register } from "node:module";

const [client, standIn] = process.argv.slice(2);
const state = process.env.OPENCLAW_STATE_DIR;

// The client is a plugin, and these are all that its protocol code needs of its host.
const source = (code) => `data:text/javascript,${encodeURIComponent(code)}`;
const host = source(`export const normalizeAccountId = (id) => id, withFileLock = null;
  export const resolvePreferredOpenClawTmpDir = () => ${JSON.stringify(state)};`);
register(
  source(`export const resolve = (name, context, next) =>
    next(name.startsWith("openclaw/") ? ${JSON.stringify(host)} : name, context);`),
);

// It scans at a fixed address.
const realFetch = fetch;
globalThis.fetch = (url, options) => realFetch(url.replace(/^https?:\/\/[^/]+/, standIn), options);

const login = await import(`${client}/auth/login-qr.js`);
const api = await import(`${client}/api/api.js`);
const send = await import(`${client}/messaging/send.js`);
const upload = await import(`${client}/cdn/upload.js`);
const download = await import(`${client}/media/media-download.js`);

const { sessionKey } = await login.startWeixinLoginWithQr({});
const { baseUrl, botToken, userId: to } = await login.waitForWeixinLogin({ sessionKey });
const link = { baseUrl, token: botToken };
await api.notifyStart(link);

const [message] = (await api.getUpdates(link)).msgs;
assert.equal(message.message_id, "9223372036854775809");
assert.equal(message.item_list[0].text_item.text, "在吗");
const saveMedia = async (data) => ({ path: String(data) });
const picture = await download.downloadMediaFromItem(message.item_list[1], { saveMedia });
assert.equal(picture.decryptedPicPath, "incoming");

const opts = { ...link, contextToken: message.context_token };
const { typing_ticket } = await api.getConfig({ ...opts, ilinkUserId: to });
await api.sendTyping({ ...link, body: { ilink_user_id: to, typing_ticket, status: 1 } });
const say = () => send.sendMessageWeixin({ to, text: "在", opts });
for (let sent = 0; sent < 9; sent++) assert.ok((await say()).serverMessageId);
const filePath = `${state}/picture`;
writeFileSync(filePath, "outgoing");
const uploaded = await upload.uploadFileToWeixin({ filePath, toUserId: to, opts });
await send.sendImageMessageWeixin({ to, text: "", uploaded, opts });

await assert.rejects(say, /ret=-2/);
assert.equal((await api.getUpdates({ baseUrl, token: "revoked" })).errcode, -14);
