// Crawls a site with Crawlee and Playwright, and prints how many pages came out with the given text.
//
//   node crawlee.js BROWSER TABS TEXT URL
const {PlaywrightCrawler, Configuration, log} = require('crawlee');

const [executablePath, tabs, text, origin] = process.argv.slice(2);
log.setLevel(log.LEVELS.OFF);
const whole = new Set();

const crawler = new PlaywrightCrawler({
  launchContext: {launchOptions: {executablePath, args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1']}},
  // Left to itself, it starts with one page and adds more slowly.
  minConcurrency: Number(tabs),
  maxConcurrency: Number(tabs),
  browserPoolOptions: {useFingerprints: false},
  async requestHandler({page, enqueueLinks}) {
    // The quickest wait that gives a whole page, though it needs knowledge of the site.
    await page.waitForFunction(() => document.querySelector('h1'));
    const html = await page.content();
    if (html.includes(text)) whole.add(page.url());
    await enqueueLinks();
  },
}, new Configuration({persistStorage: false}));

crawler.run([origin + '/']).then(() => console.log(whole.size));
