// The run as html.c wrote it, indexed for drawing, and where each event lies along the axis.
'use strict';

const $ = id => document.getElementById(id);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

// The first index below `count` for which `reached` holds, or `count`.
function firstWhere(count, reached) {
  let low = 0;
  let high = count;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (reached(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

function addTo(map, key, item) {
  if (map.has(key)) map.get(key).push(item);
  else map.set(key, [item]);
}

// Times stay exact as text. Their numbers serve only for layout.
const secondsOf = text => text === 'forever' ? Infinity : parseFloat(text);

function readRun(data) {
  const text = number => data.strings[number];
  const lanes = data.lanes.map(([name, about, thread, parent], index) => ({
    index, thread, parent, name: text(name), about: text(about), isThread: thread === index,
    depth: 0, children: [], events: [], spans: [], deadlines: [], folded: false,
  }));
  for (const lane of lanes.filter(task => !task.isThread)) {
    lane.depth = lanes[lane.parent].depth + 1;
    lanes[lane.parent].children.push(lane);
  }

  const instants = [];
  const events = data.events.map(([time, lane, mark, words, place], index) => {
    if (instants.at(-1)?.time !== text(time))
      instants.push({time: text(time), seconds: secondsOf(text(time)), first: index});
    const instant = instants.at(-1);
    instant.last = index;
    const event = {
      index, instant, lane: lanes[lane], mark: data.marks[mark], words: text(words),
      place: text(place), x: 0,
    };
    event.lane.events.push(event);
    return event;
  });

  for (const [lane, kind, from, to, since, label] of data.spans) {
    lanes[lane].spans.push({
      kind: data.spanKinds[kind], from: events[from], to: events[to], since: text(since),
      label: text(label),
    });
  }
  for (const [lane, from, to, due, isTimeout] of data.deadlines)
    lanes[lane].deadlines.push({from: events[from], to: events[to], due: text(due), isTimeout});

  const arrowsAt = new Map();
  const arrows = data.arrows.map(([kind, from, to]) => {
    const arrow = {kind: data.marks[kind], from: events[from], to: events[to]};
    addTo(arrowsAt, arrow.from, arrow);
    addTo(arrowsAt, arrow.to, arrow);
    return arrow;
  });

  const findingsAt = new Map();
  const findings = data.findings.sort((a, b) => b[1] - a[1]).map(([kind, fails, found, words, marked]) => {
    const finding = {
      kind: text(kind), found, tone: fails ? 'error' : 'warning', words: text(words),
      events: marked.map(index => events[index]),
    };
    for (const event of finding.events) addTo(findingsAt, event, finding);
    return finding;
  });
  return {...data.about, lanes, instants, events, arrows, arrowsAt, findings, findingsAt};
}

const run = readRun(JSON.parse($('data').textContent));

// The axis runs from 0 to 1. Each event takes one step of it, so that those of one instant stand
// apart and in order, and the time between instants takes a share in proportion.
const TIME_SHARE = {both: 0.42, time: 1, order: 0};

function layOut(axis) {
  const duration = run.instants.at(-1)?.seconds ?? 0;
  const share = duration > 0 ? TIME_SHARE[axis] : 0;
  const step = (1 - share) / Math.max(1, run.events.length + run.instants.length - 1);
  run.instants.forEach((instant, number) => {
    const shift = share ? share * instant.seconds / duration : 0;
    instant.left = shift + step * (instant.first + number);
    instant.right = shift + step * (instant.last + number + 1);
    for (let i = instant.first; i <= instant.last; i++)
      run.events[i].x = shift + step * (i + number + 0.5);
  });
  for (const lane of run.lanes) {
    for (const span of lane.spans)
      span.x = span.since === span.from.instant.time ? span.from.x : xOfTime(span.since);
    for (const deadline of lane.deadlines) deadline.x = Math.max(xOfTime(deadline.due), deadline.from.x);
  }
  return step;
}

function xOfTime(time) {
  const seconds = secondsOf(time);
  const at = firstWhere(run.instants.length, i => run.instants[i].seconds >= seconds);
  const before = run.instants[at - 1];
  const after = run.instants[at];
  if (!after) return Infinity;
  if (!before) return after.left;
  const part = (seconds - before.seconds) / (after.seconds - before.seconds);
  return before.right + part * (after.left - before.right);
}

function whoOf(event) {
  const thread = run.lanes[event.lane.thread];
  return event.lane.isThread ? `${thread.about} ${thread.name}` : event.lane.name;
}
