import { useEffect, useState } from 'preact/hooks';
import type { Refusal } from '../../protocol.js';

const token = new URLSearchParams(location.search).get('token') ?? '';

export function address(path: string, query: Record<string, string> = {}): string {
  return `/api/${path}?${new URLSearchParams({ ...query, token })}`;
}

export interface Answer<Value> {
  value?: Value;
  refusal?: Refusal;
}

export async function ask<Value>(url: string, body?: object): Promise<Answer<Value>> {
  try {
    const response = await fetch(
      url,
      body && { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) },
    );
    return { [response.ok ? 'value' : 'refusal']: await response.json() };
  } catch {
    return {
      refusal: {
        error: 'The server does not answer. Start "truthgate ui" again, and open the address that it prints.',
      },
    };
  }
}

/** Asks again whenever the window regains the focus, and also every `everyMs` if that is given. */
export function useAnswer<Value>(url: string, everyMs?: number): Answer<Value> {
  const [latest, setLatest] = useState<Answer<Value> & { url?: string }>({});
  useEffect(() => {
    let [timer, isLive] = [0, true];
    const refresh = async (): Promise<void> => {
      const answer = await ask<Value>(url);
      if (!isLive) return;
      setLatest({ ...answer, url });
      clearTimeout(timer);
      if (everyMs) timer = window.setTimeout(refresh, everyMs);
    };
    refresh();
    window.addEventListener('focus', refresh);
    return () => {
      isLive = false;
      clearTimeout(timer);
      window.removeEventListener('focus', refresh);
    };
  }, [url, everyMs]);
  return latest.url === url ? latest : {};
}

/** The page's own address for a view. */
export function route(...parts: string[]): string {
  return `#/${parts.map(encodeURIComponent).join('/')}`;
}
