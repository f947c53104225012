// Drives headless Chromium over its DevTools pipe, with nothing but Node's own modules.
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {mkdtempSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {pathToFileURL} from 'node:url';

const FLAGS = [
  '--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync',
  '--disable-background-networking', '--disable-component-update', '--remote-debugging-pipe',
];
export const SHIFT = 8;
export const CONTROL = 2;

export class Chromium {
  problems = []; // exceptions and console errors of the page that is open
  requests = [];
  #replies = new Map();
  #nextId = 1;
  #profile = mkdtempSync(join(tmpdir(), 'subloop-chromium-'));
  #process;
  #session;
  #loaded;

  async start() {
    const asRoot = process.getuid() === 0 ? ['--no-sandbox'] : [];
    this.#process = spawn(process.env.CHROMIUM ?? 'chromium', [...FLAGS, ...asRoot, `--user-data-dir=${this.#profile}`],
                          {stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe']});
    await once(this.#process, 'spawn');
    let partial = '';
    this.#process.stdio[4].setEncoding('utf8').on('data', chunk => {
      const messages = (partial + chunk).split('\0');
      partial = messages.pop();
      for (const message of messages) this.#receive(JSON.parse(message));
    });
    this.#process.on('exit', () => {
      for (const {reject} of this.#replies.values()) reject(new Error('Chromium exited'));
    });
    const {targetId} = await this.send('Target.createTarget', {url: 'about:blank'});
    this.#session = (await this.send('Target.attachToTarget', {targetId, flatten: true})).sessionId;
    for (const domain of ['Page', 'Runtime', 'Log', 'Network']) await this.send(`${domain}.enable`);
    return this;
  }

  async stop() {
    this.#session = undefined;
    const exited = once(this.#process, 'exit');
    this.send('Browser.close').catch(() => 'it may exit before it replies');
    await exited;
    rmSync(this.#profile, {recursive: true, force: true, maxRetries: 10});
  }

  #receive({id, result, error, method, params}) {
    if (error) this.#replies.get(id).reject(new Error(error.message));
    else if (id) this.#replies.get(id).resolve(result);
    this.#replies.delete(id);
    if (method === 'Page.loadEventFired') this.#loaded?.();
    if (method === 'Runtime.exceptionThrown') this.problems.push(params.exceptionDetails.exception.description);
    if (method === 'Log.entryAdded' && params.entry.level === 'error') this.problems.push(params.entry.text);
    if (method === 'Network.requestWillBeSent') this.requests.push(params.request.url);
  }

  send(method, params = {}) {
    const id = this.#nextId++;
    this.#process.stdio[3].write(`${JSON.stringify({id, method, params, sessionId: this.#session})}\0`);
    return new Promise((resolve, reject) => this.#replies.set(id, {resolve, reject}));
  }

  resize(width, height, deviceScaleFactor = 1) {
    return this.send('Emulation.setDeviceMetricsOverride', {width, height, deviceScaleFactor, mobile: false});
  }

  async #navigate(url) {
    const loaded = new Promise(resolve => this.#loaded = resolve);
    await this.send('Page.navigate', {url});
    await loaded;
  }

  async open(path, fragment = '') {
    await this.#navigate('about:blank');
    this.problems = [];
    this.requests = [];
    await this.#navigate(pathToFileURL(path) + fragment);
  }

  // Calls `action` in the page, once that has drawn what it had pending.
  async ask(action, ...args) {
    const frame = 'new Promise(done => requestAnimationFrame(() => setTimeout(done)))';
    const expression = `${frame}.then(() => (${action})(...${JSON.stringify(args)}))`;
    const reply = await this.send('Runtime.evaluate', {expression, awaitPromise: true, returnByValue: true});
    if (reply.exceptionDetails) throw new Error(reply.exceptionDetails.exception.description);
    return reply.result.value;
  }

  text(selector) {
    return this.ask(found => document.querySelector(found).textContent, selector);
  }

  async press(key, modifiers = 0) {
    await this.send('Input.dispatchKeyEvent', {type: 'keyDown', key, modifiers, text: key.length === 1 ? key : ''});
    await this.send('Input.dispatchKeyEvent', {type: 'keyUp', key, modifiers});
  }

  mouse(type, {x, y}, more = {}) {
    return this.send('Input.dispatchMouseEvent', {type, x, y, ...more});
  }

  async drag(from, to) {
    const left = {button: 'left', buttons: 1, clickCount: 1};
    await this.mouse('mousePressed', from, left);
    if (to !== from) await this.mouse('mouseMoved', to, left);
    await this.mouse('mouseReleased', to, {...left, buttons: 0});
  }

  // `where` is a point or a selector.
  async click(where) {
    const point = typeof where !== 'string' ? where : await this.ask(selector => {
      const {x, y, width, height} = document.querySelector(selector).getBoundingClientRect();
      return {x: x + width / 2, y: y + height / 2};
    }, where);
    await this.drag(point, point);
  }

  async screenshot(clip) {
    await this.ask(() => null);
    return Buffer.from((await this.send('Page.captureScreenshot', {clip})).data, 'base64');
  }
}
