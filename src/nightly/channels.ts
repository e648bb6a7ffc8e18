// The ways by which a message reaches people.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../core/errors.js';
import { type Environment, expandVariables } from '../core/variables.js';
import { writeAtomically } from '../io/files.js';
import { plain } from '../report/markdown.js';
import { type Reach, resolvePath } from './config.js';
import type { Channel } from './settings.js';

const TIMEOUT_MS = 20_000;

export interface Message {
  /** Names its file. */
  name: string;
  subject: string;
  lines: string[];
  link?: string;
  /** What a plain webhook gets besides the text. */
  facts: object;
}

export async function send(
  { mail, slack, mattermost, webhook, file = '' }: Channel,
  message: Message,
  { here, env }: Reach,
): Promise<void> {
  const { name, subject, lines, link = '', facts } = message;
  const format = (quote: (line: string) => string, shownLink = link): string =>
    [...[subject, ...lines].map(quote), shownLink].join('\n').trimEnd();
  const text = format(String);
  if (mail) return sendMail(mail, subject, text, env);
  // A test's name must ping nobody, and pass for no link.
  if (slack)
    return post(
      slack,
      {
        text: format((line) => line.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')),
        mrkdwn: false,
      },
      env,
    );
  if (mattermost)
    return post(
      mattermost,
      { text: format((line) => plain(line).replaceAll('@', '@\u200b'), /^https?:/.test(link) ? link : plain(link)) },
      env,
    );
  if (webhook) return post(webhook, { ...facts, link, text }, env);
  const folder = resolvePath(file, here, env);
  mkdirSync(folder, { recursive: true });
  for (const stem of [name, 'latest']) writeAtomically(join(folder, `${stem}.txt`), `${text}\n`, { durable: true });
}

async function post(address: string, body: object, env: Environment): Promise<void> {
  const url = URL.parse(expandVariables(address, env));
  if (!url || !/^https?:$/.test(url.protocol)) throw new InputError('its address is no http or https URL');
  const { httpAgent, loginHeader } = await import('../download/agent.js');
  const agent = httpAgent(env);
  try {
    const { statusCode } = await agent.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: 'POST',
      headers: { 'content-type': 'application/json', 'user-agent': 'truthgate', ...loginHeader(url) },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (statusCode >= 300) throw new Error(`the server answered ${statusCode}`);
  } finally {
    await agent.destroy();
  }
}

async function sendMail(
  mail: NonNullable<Channel['mail']>,
  subject: string,
  text: string,
  env: Environment,
): Promise<void> {
  const [host, port, user, pass, from] = [mail.host, mail.port, mail.user, mail.password, mail.from].map(
    (value) => value && expandVariables(value, env),
  );
  const isLocal = /^(localhost|127\.[\d.]+|::1)$/.test(host ?? '');
  const { createTransport } = await import('nodemailer');
  const transport = createTransport({
    host,
    port: Number(port ?? (user ? 587 : 25)),
    secure: port === '465',
    auth: user ? { user, pass } : undefined,
    // A password never crosses a network in the clear. A relay on this machine seldom has a certificate to trust.
    requireTLS: Boolean(user) && !isLocal,
    ignoreTLS: isLocal && !user,
    connectionTimeout: TIMEOUT_MS,
    greetingTimeout: TIMEOUT_MS,
    socketTimeout: TIMEOUT_MS,
  });
  const { rejected } = await transport.sendMail({
    from,
    to: mail.to.map((each) => expandVariables(each, env)),
    subject,
    text,
  });
  // Not to be tried again, which would reach the other recipients twice.
  if (rejected.length > 0) throw new InputError(`the server refused ${rejected.join(', ')}`);
}
