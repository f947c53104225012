// The parts made of text. What comes from the run goes in only through textContent.
'use strict';

const STORY_ROW = 20;
const TALLEST = 8e6; // browsers limit an element's height, so longer stories scroll faster
const MOST_LINKS = 12;

function element(tag, text = '', className = '') {
  return Object.assign(document.createElement(tag), {textContent: text, className});
}

const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

function showHeader() {
  const threads = run.lanes.filter(lane => lane.isThread).length;
  const warned = run.findings.length > 0;
  document.title = `${run.title} · Subloop timeline`;
  $('title').textContent = run.title;
  $('verdict').textContent = run.failed ? 'failed' : warned ? 'warning' : 'passed';
  $('verdict').className = run.failed ? 'error' : warned ? 'warning' : 'result';
  $('summary').textContent = [
    run.duration, counted(threads, 'thread'), counted(run.lanes.length - threads, 'task'),
    counted(run.events.length, 'event'), run.caption,
  ].filter(Boolean).join(' · ');
  $('notice').textContent = run.notice;
  $('notice').hidden = !run.notice;
  for (const finding of run.findings) {
    finding.button = element('button');
    finding.button.append(element('b', `▲ ${finding.kind}`, finding.tone), finding.words.split('\n')[0]);
    finding.button.onclick = () => selectFinding(finding);
    $('findings').append(finding.button);
  }
  for (const [kind, found] of new Map(run.findings.map(finding => [finding.kind, finding.found]))) {
    const more = found - run.findings.filter(finding => finding.kind === kind).length;
    if (more) $('findings').append(element('p', `${kind}: and ${more.toLocaleString('en')} more`, 'step'));
  }
}

function sizeStory() {
  const widest = (items, text) => items.reduce((most, item) => Math.max(most, text(item).length), 1);
  const widths = {
    time: widest(run.instants, instant => instant.time),
    thread: widest(run.lanes, lane => lane.isThread ? lane.name : ''),
    task: widest(run.lanes, lane => lane.isThread ? '' : lane.name),
  };
  for (const [name, width] of Object.entries(widths))
    $('story').style.setProperty(`--${name}-width`, `${Math.min(width, 22) + 0.5}ch`);
  $('story-height').style.height = `${Math.min(TALLEST, run.events.length * STORY_ROW)}px`;
}

// Pixels of story for each pixel scrolled.
function storyGearing() {
  const {scrollHeight, clientHeight} = $('story');
  const whole = run.events.length * STORY_ROW;
  return whole > TALLEST ? (whole - clientHeight) / (scrollHeight - clientHeight) : 1;
}

function storyRow(event) {
  const row = element('div');
  const {lane} = event;
  const tone = run.findingsAt.get(event)?.[0].tone ?? event.mark;
  row.append(element('span', event.instant.time, 'step'), element('span', run.lanes[lane.thread].name, 'step'),
             element('span', lane.isThread ? '' : lane.name), element('span', event.words.slice(0, 400), tone));
  row.classList.toggle('first', event.instant.first === event.index);
  row.classList.toggle('match', view.matches.has(event));
  row.setAttribute('role', 'option');
  row.setAttribute('aria-selected', event === view.selected);
  row.dataset.event = event.index;
  return row;
}

function drawStory() {
  const top = $('story').scrollTop * storyGearing();
  const first = Math.floor(top / STORY_ROW);
  const events = run.events.slice(first, first + Math.ceil($('story').clientHeight / STORY_ROW) + 1);
  $('story-rows').style.transform = `translateY(${first * STORY_ROW - top}px)`;
  $('story-rows').replaceChildren(...events.map(storyRow));
}

function revealInStory(event) {
  const story = $('story');
  const offset = event.index * STORY_ROW - story.scrollTop * storyGearing();
  if (offset < 0 || offset > story.clientHeight - STORY_ROW)
    story.scrollTop = (event.index * STORY_ROW - story.clientHeight / 2) / storyGearing();
}

function linkTo(event) {
  const link = element('button', `${event.instant.time}, ${whoOf(event)}: ${event.words}`);
  link.onclick = () => select(event, view.finding);
  return link;
}

function factsOf(event) {
  const {instant, lane} = event;
  const thread = run.lanes[lane.thread];
  const together = instant.last - instant.first + 1;
  const order = together > 1 ? `, event ${event.index - instant.first + 1} of ${together} at this instant` : '';
  const arrows = run.arrowsAt.get(event)?.slice(0, MOST_LINKS) ?? [];
  const related = view.finding?.events.filter(other => other !== event).slice(0, MOST_LINKS) ?? [];
  return [
    ['Time', instant.time + order],
    ['Thread', `${thread.about} ${thread.name}`],
    ['Task', lane.isThread ? '' : `${lane.name} (in the end: ${lane.about})`],
    ['Source', event.place],
    ...arrows.map(({from, to}) => to === event ? ['Cause', linkTo(from)] : ['Effect', linkTo(to)]),
    ...related.map(other => ['See also', linkTo(other)]),
  ].filter(([, value]) => value);
}

function showDetails() {
  const event = view.selected;
  const parts = [];
  for (const finding of run.findings) finding.button.setAttribute('aria-current', finding === view.finding);
  if (view.finding) parts.push(element('h2', view.finding.kind, view.finding.tone), element('pre', view.finding.words));
  if (event) {
    const list = element('dl');
    for (const [name, value] of factsOf(event)) {
      list.append(element('dt', name), element('dd'));
      list.lastChild.append(value);
    }
    parts.push(element('h2', `${whoOf(event)}: ${event.words}`), list);
  }
  if (!parts.length)
    parts.push(element('p', 'Click an event, or step through them with ← and →. Press ? for all the keys.', 'step'));
  $('details').replaceChildren(...parts);
}

function showTooltip(text, pointer) {
  const tip = $('tooltip');
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text.slice(0, 600);
  tip.style.left = '0';
  tip.style.left = `${clamp(pointer.clientX + 14, 0, innerWidth - tip.offsetWidth - 8)}px`;
  tip.style.top = `${pointer.clientY + 18}px`;
}
