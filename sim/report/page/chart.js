// Draws the lanes. Only rows in sight are visited, and things smaller than a pixel are merged.
'use strict';

const RULER = 26;
const ROW = 34;
const BAR_TOP = 17;
const BAR = 13;
const MARGIN = 18;
const MOST_ARROWS = 400;

const view = {
  axis: 'both', step: 0, left: 0, span: 1, // the part of the axis in sight
  width: 0, height: 0, gutter: 0, rows: [],
  selected: null, finding: null, matches: new Set(),
};

const pen = $('chart').getContext('2d');
let theme = {};

function readTheme() {
  const style = getComputedStyle(document.body);
  const known = {};
  theme = new Proxy(known, {get: (_, name) => known[name] ??= style.getPropertyValue(`--${name}`)});
}

const plotWidth = () => Math.max(1, view.width - view.gutter - 2 * MARGIN);
const pixelOf = x => view.gutter + MARGIN + (x - view.left) / view.span * plotWidth();
const axisAt = pixel => view.left + (pixel - view.gutter - MARGIN) / plotWidth() * view.span;
// A canvas loses precision far outside its bounds.
const nearPixelOf = x => clamp(pixelOf(x), view.gutter - 20, view.width + 20);
const topOf = lane => RULER + lane.row * ROW - $('lanes').scrollTop;
const indentOf = lane => 23 + 9 * Math.min(lane.depth, 5);
const canFold = lane => lane.isThread && lane.children.length > 0;
const middleOf = lane => topOf(lane) + BAR_TOP + BAR / 2;

// Each task stands below the one that spawned it.
function arrangeRows() {
  view.rows = [];
  const waiting = run.lanes.filter(lane => lane.isThread).reverse();
  while (waiting.length) {
    const lane = waiting.pop();
    const thread = run.lanes[lane.thread];
    lane.row = thread.folded && !lane.isThread ? thread.row : view.rows.push(lane) - 1;
    for (let i = lane.children.length; i--;) waiting.push(lane.children[i]);
  }
}

function rowsInSight() {
  const first = Math.floor($('lanes').scrollTop / ROW);
  return view.rows.slice(first, first + Math.ceil(view.height / ROW) + 1);
}

function sizeCanvas(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = canvas.getContext('2d');
  context.scale(devicePixelRatio, devicePixelRatio);
  context.textBaseline = 'middle';
  return context;
}

function box(color, x, y, width, height) {
  pen.fillStyle = color;
  pen.fillRect(x, y, width, height);
}

function polygon(color, ...points) {
  pen.fillStyle = color;
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.fill();
}

function setFont(size, weight = 400) {
  pen.font = `${weight} ${size}px ${theme.sans}`;
}

// Writes as much of `text` as fits in `room`, and returns the width used.
function write(text, color, x, y, room, haloed = false) {
  if (room < 22) return 0;
  let shown = text.slice(0, room / 2);
  if (shown !== text || pen.measureText(shown).width > room) {
    const fits = firstWhere(shown.length, n => pen.measureText(`${text.slice(0, n + 1)}…`).width > room);
    if (fits < 3) return 0;
    shown = `${text.slice(0, fits)}…`;
  }
  Object.assign(pen, {fillStyle: color, strokeStyle: theme.halo, lineWidth: 3, lineJoin: 'round'});
  if (haloed) pen.strokeText(shown, x, y);
  pen.fillText(shown, x, y);
  return pen.measureText(shown).width;
}

// Visits the instants in sight, leaving out those within `apart` pixels of the last visited.
function eachInstant(apart, visit) {
  const {instants} = run;
  const from = pixel => firstWhere(instants.length, i => pixelOf(instants[i].right) >= pixel);
  for (let i = from(view.gutter); i < instants.length && pixelOf(instants[i].left) < view.width;) {
    const left = nearPixelOf(instants[i].left);
    const right = nearPixelOf(instants[i].right);
    visit(instants[i], left, right);
    i = Math.max(i + 1, from(right + apart));
  }
}

function drawBackground(rows) {
  eachInstant(5, (_, left, right) => box(theme.instant, left, 0, Math.max(1, right - left), view.height));
  for (const lane of rows) {
    if (lane.row === view.selected?.lane.row) box(theme.chosen, 0, topOf(lane), view.width, ROW);
    if (lane.isThread) box(theme.line, 0, topOf(lane), view.width, 1);
  }
  if (view.selected) box(theme.run, Math.round(nearPixelOf(view.selected.x)), 0, 1, view.height);
}

function drawRuler() {
  box(theme.paper, 0, 0, view.width, RULER);
  box(theme.line, 0, RULER, view.width, 1);
  setFont(12, 600);
  let free = view.gutter;
  eachInstant(5, (instant, left, right) => {
    box(theme.faint, left, RULER - 3, Math.max(1, right - left), 3);
    const width = pen.measureText(instant.time).width;
    const middle = (Math.max(left, view.gutter) + Math.min(right, view.width)) / 2;
    const x = clamp(middle - width / 2, view.gutter + 3, view.width - width - 3);
    if (x > free) free = x + write(instant.time, theme.ink, x, RULER / 2 - 1, 400) + 14;
  });
}

function drawSpans(lane, labels) {
  const y = topOf(lane) + BAR_TOP;
  const covered = {};
  for (const span of lane.spans) {
    const right = Math.ceil(nearPixelOf(span.to.x));
    if (right < view.gutter || right <= covered[span.kind]) continue;
    const left = Math.floor(nearPixelOf(span.x));
    if (left > view.width) continue;
    const width = Math.max(1, right - left);
    covered[span.kind] = left + width;
    if (span.kind === 'ready') box(theme.line, left, y + BAR / 2 - 1, width, 2);
    else box(theme[span.kind], left, y, width, BAR);
    const needsLabel = lane.isThread || (span.kind !== 'ready' && span.kind !== 'run');
    if (width > 30 && needsLabel) labels.push({span, left: Math.max(left, view.gutter), right});
  }
}

function drawSpanLabels(lane, labels, flags) {
  setFont(10.5);
  labels.forEach(({span, left, right}, i) => {
    const color = span.kind === 'run' ? '#fff' : theme[span.kind === 'wait' ? 'faint' : 'on-bar'];
    const flag = flags.find(note => note.x > left && note.x < right)?.x ?? right;
    const end = Math.min(flag, labels[i + 1]?.left ?? right, right, view.width);
    write(span.label, color, left + 7, middleOf(lane) + 0.5, end - left - 12);
  });
}

// What is overdue is tinted: a sleep within its bar, a timeout along its own line.
function drawDeadlines(lane, notes) {
  const y = topOf(lane) + BAR_TOP;
  let covered = -Infinity;
  for (const deadline of lane.deadlines) {
    const [from, due, to] = [deadline.from.x, deadline.x, deadline.to.x].map(nearPixelOf);
    const end = Math.max(due, to);
    if (end < view.gutter || from > view.width || (end < covered && from < covered && to - from < 3)) continue;
    covered = Math.floor(end) + 1;
    const overdue = secondsOf(deadline.due) < deadline.to.instant.seconds;
    if (!deadline.isTimeout) {
      if (overdue) box(theme.late, due, y, to - due, BAR);
      continue;
    }
    box(theme.timeout, from, y + BAR + 1, Math.min(due, to) - from, 1);
    if (overdue) box(theme.error, due, y + BAR + 0.5, to - due, 2.5);
    if (end - from < 8) continue;
    const met = due > to && deadline.x < Infinity;
    for (let x = to + 3; met && x < due && end - from > 30; x += 6) box(theme.timeout, x, y + BAR + 1, 2, 1);
    const color = theme[overdue ? 'error' : 'timeout'];
    box(color, due - 0.5, y - 4, 1, BAR + 6);
    polygon(color, [due - 4, y - 10], [due + 4, y - 10], [due, y - 3]);
    notes.push({x: due + 3, text: `deadline ${deadline.due}`, color});
  }
}

function drawMark(event, x, y) {
  const color = theme[event.mark === 'edge' ? 'sync' : event.mark];
  if (event.mark === 'step') return box(theme.tick, x - 0.75, y + BAR / 2 - 2, 1.5, 2);
  pen.beginPath();
  if (event.mark === 'log') pen.arc(x, y, 3.5, 0, 2 * Math.PI);
  else for (const [dx, dy] of [[0, -5], [4, 0], [0, 5], [-4, 0], [0, -5]]) pen.lineTo(x + dx, y + dy);
  pen.lineWidth = 2;
  pen.strokeStyle = theme.paper;
  pen.stroke();
  pen.fillStyle = color;
  pen.fill();
}

function eventsInSight({events}) {
  const from = pixel => firstWhere(events.length, i => pixelOf(events[i].x) >= pixel);
  return events.slice(from(view.gutter), from(view.width));
}

function drawEvents(lane, notes) {
  const y = middleOf(lane);
  const covered = {};
  for (const event of eventsInSight(lane)) {
    const x = pixelOf(event.x);
    if (!(x < covered.match) && view.matches.has(event)) {
      box(theme.match, x - 5, topOf(lane) + 1, 10, ROW - 1);
      covered.match = x + 5;
    }
    if (x < covered[event.mark]) continue;
    covered[event.mark] = x + 4;
    drawMark(event, x, y);
    if (event.mark === 'log') notes.push({x: x - 7, text: event.words, color: theme.ink, isLog: true});
  }
}

// Notes stand above the bars and end where the next begins. Near the right edge they hang left.
function drawNotes(lane, notes) {
  setFont(11);
  notes.sort((a, b) => a.x - b.x);
  let free = view.gutter;
  notes.forEach((note, i) => {
    if (!note.text) return void (free = note.x + 14);
    const end = Math.min(notes[i + 1]?.x ?? Infinity, view.width) - 3;
    if (end - free < 22) return;
    const wanted = pen.measureText(note.text.slice(0, 200)).width + 1;
    const x = note.isLog ? Math.max(free, Math.min(note.x + 4, end - wanted)) : note.x + 4;
    const width = write(note.text, note.color, x, topOf(lane) + 9, end - x, true);
    free = Math.max(free, x + width + 8);
  });
}

function drawFindings(lane, notes) {
  for (const [event, [finding]] of run.findingsAt) {
    if (event.lane.row !== lane.row) continue;
    const x = nearPixelOf(event.x);
    const y = topOf(lane) + 2;
    polygon(theme[finding.tone], [x, y - 1], [x + 7.5, y + 13], [x - 7.5, y + 13]);
    box(theme.paper, x - 0.75, y + 4, 1.5, 4.5);
    box(theme.paper, x - 0.75, y + 10, 1.5, 1.5);
    notes.push({x: x - 6, text: ''});
  }
}

function drawArrow({kind, from, to}, strong) {
  const [x0, x1] = [from.x, to.x].map(x => clamp(pixelOf(x), -1e5, 1e5));
  const way = Math.sign(to.lane.row - from.lane.row) || 1;
  const [y0, y1] = [middleOf(from.lane), middleOf(to.lane) - way * (BAR / 2)].map(y => clamp(y, -1e4, 1e4));
  const bend = from.lane.row === to.lane.row ? y1 - 14 : (y0 + y1) / 2;
  pen.globalAlpha = strong ? 1 : 0.7;
  pen.strokeStyle = theme[kind];
  pen.lineWidth = strong ? 2.25 : 1.1;
  pen.beginPath();
  pen.moveTo(x0, y0);
  pen.bezierCurveTo(x0, bend, x1, bend, x1, y1 - way * 5);
  pen.stroke();
  polygon(theme[kind], [x1, y1], [x1 - 3.5, y1 - way * 7], [x1 + 3.5, y1 - way * 7]);
  pen.globalAlpha = 1;
}

function drawArrows(rows) {
  const [left, right] = [axisAt(view.gutter), axisAt(view.width)];
  const inSight = ({x, lane}) => x >= left && x <= right && lane.row >= rows[0].row && lane.row <= rows.at(-1).row;
  const shown = [];
  for (const arrow of run.arrows) {
    const foldedAway = arrow.from.lane !== arrow.to.lane && arrow.from.lane.row === arrow.to.lane.row;
    if (!foldedAway && (inSight(arrow.from) || inSight(arrow.to)) && shown.push(arrow) > MOST_ARROWS) break;
  }
  const tooMany = shown.length > MOST_ARROWS;
  $('hint').textContent = tooMany ? 'Zoom in to see arrows' : '';
  if (!tooMany) for (const arrow of shown) drawArrow(arrow, false);
  for (const arrow of run.arrowsAt.get(view.selected)?.slice(0, MOST_ARROWS) ?? []) drawArrow(arrow, true);
}

function drawSelection() {
  if (!view.selected) return;
  pen.beginPath();
  pen.arc(nearPixelOf(view.selected.x), middleOf(view.selected.lane), 8, 0, 2 * Math.PI);
  pen.lineWidth = 2;
  pen.strokeStyle = theme.ink;
  pen.stroke();
}

function drawNames(rows) {
  box(theme.panel, 0, 0, view.gutter, view.height);
  for (const lane of rows) {
    const y = middleOf(lane) - 3;
    if (lane.isThread) box(theme.line, 0, topOf(lane), view.gutter, 1);
    if (lane.folded) polygon(theme.faint, [11, y - 4], [17, y], [11, y + 4]);
    else if (canFold(lane)) polygon(theme.faint, [9, y - 3], [17, y - 3], [13, y + 3]);
    const x = indentOf(lane);
    setFont(12.5, lane.isThread ? 700 : 400);
    const end = x + write(lane.name, theme.ink, x, y, view.gutter - x - 6) + 7;
    setFont(11);
    const tone = lane.isThread || lane.about.startsWith('ok') ? 'faint' : lane.about === 'cancelled' ? 'cancel' : 'error';
    write(lane.about, theme[tone], end, y + 0.5, view.gutter - end - 5);
  }
  box(theme.panel, 0, 0, view.gutter, RULER);
  box(theme.line, 0, RULER, view.gutter, 1);
  box(theme.line, view.gutter - 1, 0, 1, view.height);
}

function measureGutter() {
  setFont(12.5);
  const width = lane => indentOf(lane) + pen.measureText(`${lane.name} ${lane.about}`.slice(0, 60)).width;
  return Math.round(clamp(Math.max(...view.rows.slice(0, 300).map(width)) + 24, 120, view.width / 4));
}

// The whole run in one strip: how dense its events are, its findings, and the part in sight.
function drawOverview() {
  const height = $('overview').clientHeight;
  const strip = sizeCanvas($('overview'), $('overview').clientWidth, height);
  const pixel = x => view.gutter + MARGIN + x * plotWidth();
  const before = x => firstWhere(run.events.length, i => pixel(run.events[i].x) >= x);
  const counts = [];
  for (let x = 0; x < view.width; x += 2) counts.push(before(x + 2) - before(x));
  const most = Math.max(3, ...counts);
  strip.fillStyle = theme.faint;
  strip.globalAlpha = 0.45;
  counts.forEach((count, i) => strip.fillRect(2 * i, height - 2, 2, -Math.sqrt(count / most) * (height - 6)));
  strip.globalAlpha = 1;
  for (const [event, [finding]] of run.findingsAt) {
    strip.fillStyle = theme[finding.tone];
    strip.fillRect(pixel(event.x) - 1, 2, 3, height - 4);
  }
  if (view.span >= 1) return;
  const frame = [pixel(view.left), 1, Math.max(3, view.span * plotWidth()), height - 3];
  strip.fillStyle = theme.chosen;
  strip.strokeStyle = theme.run;
  strip.fillRect(...frame);
  strip.strokeRect(...frame);
}

function drawChart() {
  box(theme.paper, 0, 0, view.width, view.height);
  const rows = rowsInSight();
  if (!rows.length) return;
  drawBackground(rows);
  const notes = rows.map(lane => {
    const [labels, found] = [[], []];
    drawSpans(lane, labels);
    drawDeadlines(lane, found);
    drawSpanLabels(lane, labels, found);
    return found;
  });
  drawArrows(rows);
  rows.forEach((lane, i) => {
    drawEvents(lane, notes[i]);
    drawFindings(lane, notes[i]);
    drawNotes(lane, notes[i]);
  });
  drawSelection();
  drawRuler();
  drawNames(rows);
  drawOverview();
}
