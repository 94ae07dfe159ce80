// The site's Web Worker. It loads Python with Pyodide, and passes the page's requests to agent/web/site/runtime.py.

/** @import { Call, Settings } from "./site.js" */
/** @typedef {{ writeFile: (path: string, text: string) => void }} Files Python's file system. */

// Python runs this before Pyodide's own imports. Most of the loading time goes into compiling modules.
const SITE_CUSTOMIZE = `
import gc, zipimport
gc.disable()  # The imports are quicker without it.

# zipimport compiles each module twice: once to find its file name, and once to run it.
def compile_once(*source, compile=zipimport._compile_source, waiting={}):
    return waiting.pop(source, None) or waiting.setdefault(source, compile(*source))
zipimport._compile_source = compile_once`;

const START = `
import gc, sys
sys.path.remove("")  # A rule file must not hide a module of the same name.
sys.path.append("/program")
sys.dont_write_bytecode = True
from agent.web.site.runtime import Site
gc.freeze()
gc.enable()
Site()`;

/** @type {Promise<(call: Call) => unknown>} */
let python;

/**
 * Make `fetch` report the bytes that arrive, as Pyodide has no way to report its own downloads.
 * @param {number} total
 */
function countDownloads(total) {
  const plainFetch = fetch;
  let done = 0;
  /** @type {Transformer<Uint8Array, Uint8Array>} */
  const counter = {
    transform(chunk, stream) {
      done += chunk.length;
      postMessage({ loaded: Math.min(done / total, 1) });
      stream.enqueue(chunk);
    },
  };
  globalThis.fetch = async (address, options) => {
    const response = await plainFetch(address, options).catch(() => null);
    if (!response?.ok) {
      postMessage({ failed: `${address} could not be downloaded` }); // Pyodide would wait for it for ever.
      return Response.error();
    }
    // WebAssembly needs this type, and not every host sends it. The other files do not need any.
    const headers = { "Content-Type": "application/wasm" };
    return new Response(response.body?.pipeThrough(new TransformStream(counter)), { headers });
  };
}

/** @param {Settings} settings */
async function load({ pyodide: folder, scripts, bytes }) {
  /** @param {string} path */
  const addressOf = (path) => new URL(path, new URL("..", import.meta.url)).href;
  countDownloads(bytes);
  const archive = fetch(addressOf("python.zip")).then((response) => response.arrayBuffer());
  const [loader, module] = scripts.map((script) => import(addressOf(script)));
  const pyodide = await (await loader).loadPyodide({
    indexURL: addressOf(folder),
    // The second script is large, so the other downloads do not wait for it.
    createPyodideModule: async (/** @type {unknown} */ settings) => (await module).default(settings),
    fsInit: (/** @type {Files} */ files, /** @type {{ sitePackages: string }} */ { sitePackages }) =>
      files.writeFile(`${sitePackages}/sitecustomize.py`, SITE_CUSTOMIZE),
  });
  pyodide.unpackArchive(await archive, "zip", { extractDir: "/program" });
  const site = pyodide.runPython(START);
  const toBytes = pyodide.runPython("lambda buffer: buffer.to_bytes()");
  return (/** @type {Call} */ { method, name, query, body, type }) => {
    const proxies = [toBytes(body)];
    proxies.push(site.respond(method, name, query, proxies[0], type));
    const reply = proxies[1].toJs({ dict_converter: Object.fromEntries });
    for (const proxy of proxies) proxy.destroy();
    return reply;
  };
}

// The first message has the settings, and each later one is a call.
globalThis.onmessage = async (/** @type {MessageEvent<Call | { settings: Settings }>} */ { data }) => {
  try {
    if ("settings" in data) python ??= load(data.settings);
    else postMessage({ reply: (await python)(data) });
  } catch (error) {
    postMessage({ failed: String(error).trim().split("\n").at(-1) });
    console.error(error);
  }
};
