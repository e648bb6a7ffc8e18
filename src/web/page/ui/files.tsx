import type { VNode } from 'preact';
import { formatBytes } from '../../../core/words.js';
import type { FileContent } from '../../protocol.js';
import { Log, usePages } from '../parts.js';
import { Answered } from './answered.js';
import { address, route, useAnswer } from './api.js';

export interface Place {
  shelf: 'run' | 'night';
  name: string;
  path: string[];
}

function Folder({
  entries,
  place: { shelf, name, path },
}: Extract<FileContent, { kind: 'folder' }> & { place: Place }): VNode {
  const [shown, more] = usePages(entries, 200);
  return (
    <div class="card flush">
      <table>
        <thead>
          <tr>
            <th>Name</th>
            <th class="number">Size</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((entry) => (
            <tr key={entry.name}>
              <th scope="row">
                <a href={route('files', shelf, name, ...path, entry.name)}>
                  {entry.name}
                  {entry.isFolder && '/'}
                </a>
              </th>
              <td class="number">{!entry.isFolder && formatBytes(entry.bytes)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}

export function Files(place: Place): VNode {
  const { shelf, name, path } = place;
  const query = { shelf, name, path: path.join('/') };
  return (
    <>
      <h1 class="crumbs">
        {[name, ...path].map((part, depth) => (
          <span key={depth}>
            {depth > 0 && ' / '}
            <a href={route('files', shelf, name, ...path.slice(0, depth))}>{part}</a>
          </span>
        ))}
      </h1>
      <Answered answer={useAnswer<FileContent>(address('file', query))}>
        {(content) =>
          content.kind === 'folder' ? (
            <Folder {...content} place={place} />
          ) : (
            <div class="card file">
              <div class="controls">
                <a class="button" href={address('download', query)} download={path.at(-1)}>
                  Download ({formatBytes(content.bytes)})
                </a>
                <span class="soft">
                  {content.kind === 'binary' ? 'It is not text.' : content.isCut && 'Only its end is shown.'}
                </span>
              </div>
              {content.kind === 'image' ? (
                <img src={address('download', query)} alt={path.at(-1)} />
              ) : (
                <Log text={content.text} />
              )}
            </div>
          )
        }
      </Answered>
    </>
  );
}
