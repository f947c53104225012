// Usage: node picture.mjs PAGE.html PICTURE.png
// Takes a picture of a timeline, down to its legend.
import {writeFileSync} from 'node:fs';

import {Chromium} from './chromium.mjs';

const WIDTH = 1200;
const [page, picture] = process.argv.slice(2);
const browser = await new Chromium().start();
try {
  await browser.resize(WIDTH, 1200, 1.5);
  await browser.open(page);
  const height = await browser.ask(() => $('legend').offsetTop + $('legend').offsetHeight - 1);
  writeFileSync(picture, await browser.screenshot({x: 0, y: 0, width: WIDTH, height, scale: 1}));
} finally {
  await browser.stop();
}
