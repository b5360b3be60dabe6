// Plays recorded calls to our OpenCode plugin: node opencode_replay.mjs PLUGIN < scene.json
import { readFileSync } from "node:fs"

const { directory, messages, calls } = JSON.parse(readFileSync(0, "utf8"))
const seen = { fetched: 0, toasts: [], outputs: [] }
const client = {
  tui: { showToast: async ({ body }) => seen.toasts.push(body.message) },
  session: {
    messages: async ({ path, query }) => {
      const own = messages.filter(({ info }) => info.sessionID === path.id).slice(-query.limit)
      seen.fetched += own.length
      return { data: own }
    },
  },
}
const source = readFileSync(process.argv[2]).toString("base64")
const [plugin, ...others] = Object.values(await import(`data:text/javascript;base64,${source}`))
if (others.length) throw new Error("OpenCode would not load a file with other exports")
const hooks = await plugin({ client, directory })
for (const [name, input, output] of calls) {
  await hooks[name]?.(input, output)
  seen.outputs.push(output)
}
await hooks.dispose?.()
console.log(JSON.stringify(seen))
