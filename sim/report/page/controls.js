// What the pointer and the keys do, and the start of the page.
'use strict';

const READABLE_STEP = 9; // pixels between events
const WIDEST_STEP = 160;
let drawPending = false;

function draw() {
  drawPending = false;
  drawChart();
  drawStory();
}

function redraw() {
  if (!drawPending) requestAnimationFrame(draw);
  drawPending = true;
}

// The canvas sticks in sight while an empty block below it gives the scroll bar its length.
function resize() {
  const lanes = $('lanes');
  const whole = RULER + view.rows.length * ROW + 6;
  lanes.style.height = `${whole}px`;
  view.height = lanes.clientHeight;
  $('lanes-height').style.height = `${Math.max(0, whole - view.height)}px`;
  $('chart').style.height = `${view.height}px`;
  view.width = lanes.clientWidth;
  $('chart').style.width = `${view.width}px`;
  sizeCanvas($('chart'), view.width, view.height);
  view.gutter = measureGutter();
  draw();
}

function show(left, span) {
  view.span = span;
  view.left = clamp(left, 0, 1 - span);
  redraw();
}

function zoom(factor, anchor) {
  const chosen = view.selected?.x;
  anchor ??= chosen >= view.left && chosen <= view.left + view.span ? chosen : view.left + view.span / 2;
  const narrowest = Math.min(1, view.step * plotWidth() / WIDEST_STEP || 1e-10);
  const span = clamp(view.span / factor, narrowest, 1);
  show(anchor - (anchor - view.left) * span / view.span, span);
}

const pan = pixels => show(view.left + pixels / plotWidth() * view.span, view.span);

function setAxis(axis) {
  view.axis = axis;
  view.step = layOut(axis);
  for (const button of document.querySelectorAll('[data-axis]'))
    button.setAttribute('aria-pressed', button.dataset.axis === axis);
  zoom(1);
  if (view.selected) reveal(view.selected);
}

function toggleFold(thread) {
  thread.folded = !thread.folded;
  arrangeRows();
  resize();
}

function reveal(event) {
  if (!event.lane.isThread && run.lanes[event.lane.thread].folded) toggleFold(run.lanes[event.lane.thread]);
  if (event.x < view.left || event.x > view.left + view.span) show(event.x - view.span / 2, view.span);
  const top = topOf(event.lane);
  if (top < RULER || top + ROW > view.height) $('lanes').scrollTop += top - view.height / 2;
  revealInStory(event);
}

function select(event, finding = run.findingsAt.get(event)?.[0]) {
  view.selected = event;
  view.finding = finding;
  if (event) reveal(event);
  history.replaceState(null, '', event ? `#event=${event.index + 1}` : '#');
  showDetails();
  showMatchCount();
  redraw();
}

// Goes there, and close enough that its neighbours stand apart.
function jumpTo(event, finding) {
  if (!event) return;
  const stepPixels = view.step / view.span * plotWidth();
  if (stepPixels > 0 && stepPixels < READABLE_STEP / 3) {
    const span = view.span * stepPixels / READABLE_STEP;
    show(event.x - span / 2, span);
  }
  select(event, finding);
}

function selectFinding(finding) {
  if (finding.events.length) jumpTo(finding.events[0], finding);
  else select(null, finding);
}

function stepFinding(way) {
  const {findings} = run;
  const at = view.finding ? findings.indexOf(view.finding) + way : Math.min(way, 0);
  if (findings.length) selectFinding(findings.at(at % findings.length));
}

// The one after or before the selection, among events in order.
function neighbour(events, way) {
  if (!view.selected) return events.at(Math.min(way, 0));
  const {index} = view.selected;
  const after = firstWhere(events.length, i => events[i].index >= index + Math.max(way, 0));
  return events[after + Math.min(way, 0)];
}

function stepEvent(way, sameLane) {
  const event = neighbour(sameLane && view.selected ? view.selected.lane.events : run.events, way);
  if (event) select(event);
}

function stepInstant(way) {
  const event = neighbour(run.instants.map(instant => run.events[instant.first]), way);
  if (event) select(event);
}

function follow(here, there) {
  const arrow = run.arrowsAt.get(view.selected)?.find(candidate => candidate[here] === view.selected);
  if (arrow) select(arrow[there]);
}

let matchList = [];

function search() {
  const terms = $('search').value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = event => {
    const step = event.place.slice(event.place.indexOf(':')); // the path would match every event
    const text = `${event.instant.time} ${whoOf(event)} ${event.words} ${step}`.toLowerCase();
    return terms.every(term => text.includes(term));
  };
  matchList = terms.length ? run.events.filter(matches) : [];
  view.matches = new Set(matchList);
  showMatchCount();
  redraw();
}

function showMatchCount() {
  const at = matchList.indexOf(view.selected);
  const count = matchList.length.toLocaleString('en');
  $('matches').textContent = !$('search').value.trim() ? '' : at < 0 ? `${count} found` : `${at + 1} of ${count}`;
}

const stepMatch = way => jumpTo(neighbour(matchList, way) ?? matchList.at(Math.min(way, 0)));

function clearAll() {
  $('search').value = '';
  $('search').blur();
  search();
  select(null);
}

const AXES = Object.keys(TIME_SHARE);
const KEYS = {
  ArrowRight: key => stepEvent(1, key.shiftKey),
  ArrowLeft: key => stepEvent(-1, key.shiftKey),
  ArrowDown: key => stepEvent(1, key.shiftKey),
  ArrowUp: key => stepEvent(-1, key.shiftKey),
  ']': () => stepInstant(1),
  '[': () => stepInstant(-1),
  Home: () => select(run.events[0]),
  End: () => select(run.events.at(-1)),
  f: () => stepFinding(1),
  F: () => stepFinding(-1),
  c: () => follow('to', 'from'),
  e: () => follow('from', 'to'),
  n: () => stepMatch(1),
  N: () => stepMatch(-1),
  '/': () => $('search').select(),
  '+': () => zoom(1.6),
  '=': () => zoom(1.6),
  w: () => zoom(1.6),
  '-': () => zoom(1 / 1.6),
  s: () => zoom(1 / 1.6),
  0: () => show(0, 1),
  a: () => pan(-plotWidth() / 5),
  d: () => pan(plotWidth() / 5),
  t: () => setAxis(AXES[(AXES.indexOf(view.axis) + 1) % AXES.length]),
  '?': () => $('help').showModal(),
  Escape: clearAll,
};
const SEARCH_KEYS = {Enter: key => stepMatch(key.shiftKey ? -1 : 1), Escape: clearAll};

function onKey(key) {
  const shortcut = (key.ctrlKey || key.metaKey || key.altKey) && !key.getModifierState('AltGraph');
  const action = (key.target === $('search') ? SEARCH_KEYS : KEYS)[key.key];
  if (!action || shortcut || key.isComposing || $('help').open) return;
  key.preventDefault();
  action(key);
}

// The lane under the pointer, with the nearest event or else the innermost span.
function pointedAt({offsetX, offsetY}) {
  const lane = offsetY > RULER && view.rows[Math.floor((offsetY - RULER + $('lanes').scrollTop) / ROW)];
  if (!lane || offsetX < view.gutter) return {lane, onName: Boolean(lane)};
  const x = axisAt(offsetX);
  const at = firstWhere(lane.events.length, i => lane.events[i].x >= x);
  const distance = event => Math.abs(pixelOf(event.x) - offsetX);
  const [event] = lane.events.slice(Math.max(0, at - 1), at + 1).sort((a, b) => distance(a) - distance(b));
  if (event && distance(event) < 7) return {lane, event};
  return {lane, span: lane.spans.findLast(span => span.x <= x && x <= span.to.x)};
}

function describe({lane, onName, event, span}) {
  if (event) return `${event.instant.time}  ${event.words}\n${event.place}`.trim();
  if (span) return `${span.label}\n${span.since} to ${span.to.instant.time}`;
  return onName ? `${lane.name}: ${lane.about}` : '';
}

function onClick(pointer) {
  const {lane, onName, event, span} = pointedAt(pointer);
  if (onName && canFold(lane)) toggleFold(lane);
  else if (onName) jumpTo(lane.events[0]);
  else if (span) select(span.kind === 'busy' || span.kind === 'blocked' ? span.to : span.from);
  else select(event);
}

function listenToChart(chart) {
  let drag = null;
  chart.onpointerdown = pointer => {
    if (pointer.button) return;
    drag = {x: pointer.clientX, y: pointer.clientY, moved: false};
    chart.setPointerCapture(pointer.pointerId);
  };
  chart.onpointermove = pointer => {
    if (drag && (drag.moved || Math.hypot(pointer.clientX - drag.x, pointer.clientY - drag.y) > 4)) {
      pan(drag.x - pointer.clientX);
      $('lanes').scrollTop += drag.y - pointer.clientY;
      drag = {x: pointer.clientX, y: pointer.clientY, moved: true};
    }
    const text = drag ? '' : describe(pointedAt(pointer));
    chart.style.cursor = drag?.moved ? 'grabbing' : text ? 'pointer' : 'grab';
    showTooltip(text, pointer);
  };
  chart.onpointerup = pointer => {
    if (drag && !drag.moved) onClick(pointer);
    drag = null;
  };
  chart.onpointercancel = () => drag = null;
  chart.onpointerleave = () => showTooltip('');
  chart.ondblclick = pointer => pointer.offsetX > view.gutter && zoom(3, axisAt(pointer.offsetX));
  chart.addEventListener('wheel', onWheel, {passive: false});
}

// With nothing to scroll, the bare wheel zooms too.
function onWheel(wheel) {
  const unit = wheel.deltaMode ? STORY_ROW : 1;
  if (wheel.shiftKey || Math.abs(wheel.deltaX) > Math.abs(wheel.deltaY)) pan((wheel.deltaX || wheel.deltaY) * unit);
  else if (wheel.ctrlKey || wheel.metaKey || $('lanes').scrollHeight <= view.height)
    zoom(Math.exp(-clamp(wheel.deltaY * unit, -40, 40) / 100), axisAt(wheel.offsetX));
  else return;
  wheel.preventDefault();
}

function listen() {
  listenToChart($('chart'));
  $('overview').onpointerdown = $('overview').onpointermove = pointer => {
    if (pointer.type === 'pointerdown') $('overview').setPointerCapture(pointer.pointerId);
    if (pointer.buttons) show((pointer.offsetX - view.gutter - MARGIN) / plotWidth() - view.span / 2, view.span);
  };
  $('story').onpointerdown = pointer => {
    const row = pointer.target.closest('[data-event]');
    if (row) jumpTo(run.events[row.dataset.event]);
  };
  $('lanes').onscroll = $('story').onscroll = redraw;
  $('search').oninput = search;
  $('zoom-in').onclick = KEYS['+'];
  $('zoom-out').onclick = KEYS['-'];
  $('fit').onclick = KEYS[0];
  $('show-help').onclick = KEYS['?'];
  for (const button of document.querySelectorAll('[data-axis]')) button.onclick = () => setAxis(button.dataset.axis);
  addEventListener('keydown', onKey);
  addEventListener('resize', resize);
  addEventListener('hashchange', openLink);
  matchMedia('(prefers-color-scheme: dark)').onchange = () => {
    readTheme();
    redraw();
  };
}

function openLink() {
  jumpTo(run.events[location.hash.match(/^#event=(\d+)$/)?.[1] - 1]);
}

readTheme();
showHeader();
sizeStory();
arrangeRows();
setAxis('both');
resize();
listen();
showDetails();
openLink();
if (!view.selected && run.failed) stepFinding(1);
