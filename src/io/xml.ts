import { stripVTControlCharacters } from 'node:util';

/** Makes any text safe inside an XML element or attribute. XML cannot hold most control characters at all. */
export function escapeXml(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, '\ufffd')
    .replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
