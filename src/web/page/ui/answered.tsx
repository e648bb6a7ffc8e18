import type { ComponentChildren, VNode } from 'preact';
import type { Refusal } from '../../protocol.js';
import { Status } from '../parts.js';
import type { Answer } from './api.js';

export function Refused({ refusal: { error, problems } }: { refusal: Refusal }): VNode {
  return (
    <div class="card edge bad" role="alert">
      <h2>
        <Status status="error" word={error.split('\n')[0]} />
      </h2>
      {problems && (
        <ul>
          {problems.map(({ file, line, column, message }) => (
            <li key={`${file}${line}${message}`}>
              {file && (
                <code>
                  {file}:{line}:{column}
                </code>
              )}{' '}
              {message}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

export function Answered<Value>({
  answer: { value, refusal },
  children,
}: {
  answer: Answer<Value>;
  children: (value: Value) => ComponentChildren;
}): ComponentChildren {
  if (refusal) return <Refused refusal={refusal} />;
  return value === undefined ? (
    <p class="soft" role="status">
      Loading…
    </p>
  ) : (
    children(value)
  );
}
