import type { VNode } from 'preact';

export function FilterBox({
  noun,
  by,
  text,
  onChange,
}: {
  noun: string;
  by: string;
  text: string;
  onChange(text: string): void;
}): VNode {
  return (
    <input
      type="search"
      aria-label={`Filter the ${noun}`}
      placeholder={`Filter by ${by}`}
      value={text}
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}

/** Tells whether some fields hold every word of `text`, in any letter case. */
export function matcherOf(text: string): (fields: readonly (string | undefined)[]) => boolean {
  const words = text.toLowerCase().split(/\s+/);
  return (fields) => {
    const whole = fields.join(' ').toLowerCase();
    return words.every((word) => whole.includes(word));
  };
}
