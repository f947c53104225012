// Uses the timeline page as a person would. Functions given to `ask` run in the page.
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import {mkdirSync, writeFileSync} from 'node:fs';
import {join, resolve} from 'node:path';
import {after, afterEach, before, describe, it} from 'node:test';

import {Chromium, CONTROL, SHIFT} from './chromium.mjs';

const BUILD = process.env.SUBLOOP_BUILD ?? 'build';
const FOLDER = resolve(BUILD, 'tests/report/pages');
const ONE_LOOP = 'scenarios/timeouts/seed-one-loop.yaml';
const SUB_LOOP = 'scenarios/timeouts/seed-sub-loop.yaml';
const browser = new Chromium();

// `scenario` is a path, or the scenario itself.
async function show(scenario, fragment) {
  const page = join(FOLDER, 'page.html');
  const path = typeof scenario === 'string' ? scenario : join(FOLDER, 'scenario.yaml');
  if (path !== scenario) writeFileSync(path, JSON.stringify(scenario));
  const ran = spawnSync(join(BUILD, 'subloop'), ['run', path, '--html', page, '--out', FOLDER],
                        {stdio: ['ignore', 'ignore', 'inherit']});
  assert.ok(ran.status === 0 || ran.status === 1);
  await browser.open(page, fragment);
}

const chosen = () => browser.text('#details > h2:last-of-type');
const sight = () => browser.ask(() => ({left: view.left, span: view.span}));
const rowNames = () => browser.ask(() => view.rows.map(lane => lane.name));

async function press(...keys) {
  for (const key of keys) await browser.press(key);
}

// Where on the screen a lane's bar is: at the event with these words, or else at this time.
function pointAt(laneName, wordsOrTime) {
  return browser.ask((name, what) => {
    const lane = run.lanes.findLast(candidate => candidate.name === name);
    const x = lane.events.find(event => event.words === what)?.x ?? xOfTime(what);
    return {x: pixelOf(x), y: $('chart').getBoundingClientRect().top + middleOf(lane)};
  }, laneName, wordsOrTime);
}

// The name in the style sheet of the colour that the canvas has at a point.
function colorAt(point, down = 0) {
  return browser.ask(({x, y}, dy) => {
    const [r, g, b] = pen.getImageData(x, y + dy - $('chart').getBoundingClientRect().top, 1, 1).data;
    const color = `#${(1 << 24 | r << 16 | g << 8 | b).toString(16).slice(1)}`;
    return ['busy', 'wait', 'late', 'error', 'paper'].find(name => theme[name].trim() === color) ?? color;
  }, point, down);
}

describe('the timeline page', () => {
  before(async () => {
    mkdirSync(FOLDER, {recursive: true});
    await browser.start();
    await browser.resize(1280, 800);
  });
  after(() => browser.stop());
  afterEach(() => assert.deepEqual(browser.problems, []));

  it('stands alone, with a lane for each thread and task', async () => {
    await show(SUB_LOOP);
    assert.equal(browser.requests.length, 1);
    assert.equal(await browser.text('#verdict'), 'passed');
    assert.match(await browser.text('#summary'), /^8s · 2 threads · 8 tasks/);
    const names = (await rowNames()).filter(name => !name.includes('wait_for'));
    assert.deepEqual(names, ['main', 'main', 'calc', 'sub', 'job0', 'job1', 'job2']);
  });

  it('paints busy time, waiting, and how long a deadline was overdue', async () => {
    await show(ONE_LOOP);
    assert.equal(await colorAt(await pointAt('calc', '2s')), 'busy');
    assert.equal(await colorAt(await pointAt('wait0', '2s')), 'wait');
    assert.equal(await colorAt(await pointAt('wait0', '2s'), 8), 'error');
    assert.notEqual(await colorAt(await pointAt('wait0', '1s'), 8), 'error');
    await show({coroutines: {main: [{spawn: [{block: '3s'}]}, {sleep: '1s'}]}});
    assert.equal(await colorAt(await pointAt('main', '0.9s')), 'wait');
    assert.equal(await colorAt(await pointAt('main', '1.1s')), 'late');
  });

  it('keeps the events of one instant apart and in order, unless asked for time alone', async () => {
    await show(ONE_LOOP);
    const closest = () => browser.ask(() => Math.min(
        ...run.events.slice(1).map(event => pixelOf(event.x) - pixelOf(run.events[event.index - 1].x))));
    assert.ok(await closest() > 6);
    await browser.click('[data-axis="order"]');
    assert.ok(await closest() > 10);
    await browser.click('[data-axis="time"]');
    assert.equal(await closest(), 0);
    assert.equal(await browser.ask(() => xOfTime('3s')), 0.75);
  });

  it('tells of the event that is pointed at or clicked, and links to it', async () => {
    await show(ONE_LOOP);
    const point = await pointAt('wait2', 'waiting task 2 start');
    await browser.mouse('mouseMoved', point);
    assert.match(await browser.text('#tooltip'), /^3s {2}waiting task 2 start\n.*seed-one-loop.yaml:\d+/);
    await browser.click(point);
    assert.equal(await chosen(), 'wait2: waiting task 2 start');
    assert.match(await browser.text('#details'), /event \d+ of \d+ at this instant.*in waiting_task: log/);
    assert.match(await browser.text('#story [aria-selected="true"]'), /waiting task 2 start$/);
    await show(ONE_LOOP, await browser.ask(() => location.hash));
    assert.equal(await chosen(), 'wait2: waiting task 2 start');
    await browser.click(await pointAt('calc', '2s'));
    assert.equal(await chosen(), 'calc: was busy since 0s');
    await press('Home');
    await browser.click('#story [data-event="3"]');
    assert.equal(await chosen(), 'main: spawns wait0');
  });

  it('goes to findings and follows arrows from the keyboard', async () => {
    await show(ONE_LOOP);
    assert.equal(await browser.text('#verdict'), 'warning');
    await press('f');
    assert.match(await browser.text('#details pre'), /^wait0 timed out at 3s: long_calc held loop main/);
    assert.equal(await chosen(), 'wait0: times out; its deadline was 1.5s');
    await press('ArrowLeft', 'c');
    assert.equal(await chosen(), 'loop main: cancels wait0, whose timeout is due');
    await press('e');
    assert.equal(await chosen(), 'wait0: receives the cancel');
    await browser.click('#findings button:nth-child(2)');
    assert.match(await chosen(), /^wait1: times out/);
    await browser.click('#details button');
    assert.equal(await chosen(), 'calc: was busy since 0s');
    await browser.press('ArrowLeft', SHIFT);
    assert.equal(await chosen(), 'calc: long calc start');
    await press(']', ']');
    assert.match(await browser.text('#details'), /4s, event 1 of/);
  });

  it('searches, without taking typed letters for commands', async () => {
    await show(ONE_LOOP);
    await press('/', ...'WAITING timeout log');
    assert.equal(await browser.text('#matches'), '2 found');
    assert.equal((await sight()).span, 1);
    await press('Enter', 'Enter');
    assert.equal(await browser.text('#matches'), '2 of 2');
    await press('Enter');
    assert.equal(await chosen(), 'wait0: waiting task 0 timeout');
    await press('Escape');
    assert.equal(await browser.text('#matches'), '');
  });

  it('zooms around the pointer, pans, and fits again', async () => {
    await show(ONE_LOOP);
    const before = await pointAt('calc', 'long calc end');
    await browser.mouse('mouseWheel', before, {deltaX: 0, deltaY: -100, modifiers: CONTROL});
    assert.ok((await sight()).span < 0.8);
    assert.ok(Math.abs((await pointAt('calc', 'long calc end')).x - before.x) < 1);
    await browser.drag(before, {x: before.x + 50, y: before.y});
    assert.ok(Math.abs((await pointAt('calc', 'long calc end')).x - before.x - 50) < 1);
    await press('+', ...'a'.repeat(10));
    assert.equal((await sight()).left, 0);
    await browser.click('#overview');
    assert.ok((await sight()).left > 0);
    await press('0');
    assert.deepEqual(await sight(), {left: 0, span: 1});
  });

  it('folds a thread, and unfolds it to show one of its events', async () => {
    await show(SUB_LOOP);
    await browser.click({...await pointAt('sub', '0s'), x: 30});
    assert.deepEqual(await rowNames(), ['main', 'main', 'calc', 'sub']);
    await press('/', ...'job1 log', 'Enter');
    assert.ok((await rowNames()).includes('job1'));
  });

  it('opens a failed run at its failure', async () => {
    await show({locks: ['a'], coroutines: {main: [{hold: 'a', do: [{hold: 'a', do: []}]}]}});
    assert.equal(await browser.text('#verdict'), 'failed');
    assert.match(await browser.text('#details pre'), /the cycle is main -> main\nmain on loop main waits/);
    await show({coroutines: {main: [{log: 'this'}]}, expect: {always: {logged: ['that']}}});
    assert.equal(await browser.text('#verdict'), 'failed');
    assert.match(await browser.text('#details'), /^expectation.*that/s);
  });

  it('shows markup in a log line as text', async () => {
    const line = '</script><!--<script><b id="bold">&amp; "你好"</b> @SCRIPT@';
    await show({coroutines: {main: [{log: line}]}});
    await press('/', ...'bold', 'Enter');
    assert.equal(await chosen(), `main: ${line}`);
    assert.ok((await browser.text('#story')).includes(line));
    assert.equal(await browser.ask(() => document.getElementById('bold')), null);
  });

  it('does a bounded amount of drawing for 100,000 events in 10,000 lanes', async () => {
    const work = [{sleep: '${i}ms'}, {run: [{sleep: '1ms'}], loop: 'sub'}, {log: 'done $i'}];
    await show({
      loops: ['sub'],
      coroutines: {main: [{group: [{for: 'i', in: '1..6000', do: [{spawn: work, as: 'w$i'}]}]}]},
    });
    assert.ok(await browser.ask(() => run.events.length > 100000 && run.lanes.length > 10000));
    const shapesDrawn = () => browser.ask(() => {
      let shapes = 0;
      for (const call of ['fill', 'fillRect', 'fillText', 'stroke']) pen[call] = () => shapes++;
      draw();
      return shapes;
    });
    assert.ok(await shapesDrawn() < 10000);
    await press('/', ...'w5990 done', 'Enter');
    assert.equal(await chosen(), 'w5990: done 5990');
    const point = await pointAt('w5990', 'done 5990');
    assert.ok(point.x > 0 && point.x < 1280 && point.y > 0 && point.y < 800);
    assert.ok(await browser.ask(() => view.step / view.span * plotWidth()) > 5);
    assert.ok(await shapesDrawn() < 10000);
    assert.ok(await browser.ask(() => document.querySelectorAll('*').length) < 500);
    assert.match(await browser.text('#story [aria-selected="true"]'), /done 5990$/);
  });
});
