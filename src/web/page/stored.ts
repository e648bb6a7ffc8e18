import { createContext } from 'preact';
import { useContext, useState } from 'preact/hooks';

/** Keeps the choices on one page apart from those on another. */
export const PageKey = createContext(location.pathname);

/** State that belongs to this tab and survives a reload. Where storage is forbidden, it only lasts until then. */
export function useStored<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const key = `${useContext(PageKey)} ${name}`;
  const [value, setValue] = useState<Value>(() => {
    try {
      return JSON.parse(sessionStorage.getItem(key) ?? '');
    } catch {
      return initial;
    }
  });
  const store = (next: Value): void => {
    setValue(() => next);
    try {
      sessionStorage.setItem(key, JSON.stringify(next));
    } catch {
      // As above.
    }
  };
  return [value, store];
}
