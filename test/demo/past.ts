import { randomUUID } from 'node:crypto';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { claudeLog, codexLog } from '../support/records.ts';
import { repositoryAt } from '../support/repository.ts';
import { CART, MONEY, SHIPPING, START } from './project.ts';

const DAY_MS = 86_400_000;

const CONVERSATIONS = [
  {
    project: 'shop',
    daysAgo: 24,
    title: 'Price a cart in cents',
    turns: [
      {
        prompt: 'Totals come out as 26.589999. Price the cart without floating point.',
        reason: 'Whole cents add up exactly, so only a percentage has to be rounded.',
        files: { 'src/money.js': MONEY, 'src/cart.js': CART },
        reply: 'Prices are whole cents now, and tax is rounded once, in percentOf.',
      },
    ],
  },
  {
    project: 'shop',
    daysAgo: 16,
    title: 'Overweight parcels',
    turns: [
      {
        prompt: 'The carrier sent back three parcels as overweight, but each order was under 2 kg.',
        reply: 'The orders weighed 1960 to 1990 g. The carrier weighs the box too, which is 50 g.',
      },
      {
        prompt: 'Then split the parcels so that none is sent back.',
        reason: 'The limit is 2000 g and the box is 50 g, which leaves 1950 g for goods.',
        files: { 'src/shipping.js': SHIPPING },
        reply: 'A second parcel now starts above 1950 g.',
      },
    ],
  },
  {
    project: 'payments',
    daysAgo: 9,
    title: 'Duplicate payments from webhook retries',
    turns: [
      {
        prompt: 'Some customers were charged twice last night. Find out how.',
        reply: 'The webhook timed out and was sent again, and each delivery charged the card.',
      },
      {
        prompt: 'What is the smallest fix?',
        reply: 'Send the order number as the idempotency key, so that a retry changes nothing.',
      },
    ],
  },
  {
    project: 'payments',
    daysAgo: 8,
    agent: 'codex',
    turns: [
      {
        prompt: 'Refund the orders that were charged twice',
        reply: 'Group the charges by order number, keep the first, and refund the others.',
      },
    ],
  },
];

/** Makes the shop, and the transcripts that the agents would have left of the weeks before. */
export function writePast(box) {
  repositoryAt(box.project, START);
  for (const { project, daysAgo, agent, ...conversation } of CONVERSATIONS) {
    const repository = repositoryAt(join(box.home, project));
    const place = { cwd: repository.root, home: box.home };
    const log = (agent === 'codex' ? inCodex : inClaude)(conversation, place);
    const date = new Date(Date.now() - daysAgo * DAY_MS);
    for (const record of log.records) record.timestamp = date.toISOString();
    utimesSync(log.save().path, date, date);

    for (const { files } of conversation.turns.filter(({ files }) => files)) {
      repository.write(files).git('add', '.');
      repository.git('commit', '-m', conversation.title, '--date', date.toISOString());
    }
  }
}

function inClaude({ title, turns }, place) {
  const log = claudeLog(place);
  // Claude Code warns of a model that it does not know, and in time that is any.
  const model = undefined;
  for (const { prompt, reason, files = {}, reply } of turns) {
    log.user(prompt, { permissionMode: 'acceptEdits' });
    if (reason) log.reply(reason, { model, stop_reason: 'tool_use' });
    for (const [path, content] of Object.entries(files)) {
      const input = { file_path: join(place.cwd, path), content };
      const id = `toolu_${randomUUID()}`;
      log.reply({ type: 'tool_use', id, name: 'Write', input }, { model });
      log.result(id, `File created successfully at: ${input.file_path}`);
    }
    log.reply(reply, { model });
  }
  log.records.push({ type: 'ai-title', aiTitle: title, sessionId: log.records[0].sessionId });
  return log;
}

function inCodex({ turns }, place) {
  const log = codexLog(place);
  for (const { prompt, reply } of turns) log.turn(prompt, undefined, reply);
  return log;
}
