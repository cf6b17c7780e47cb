import { deflateRawSync, inflateRawSync } from 'node:zlib';

const BLOCK_LENGTH = 64 * 1024;
/** Enough for a large cluster of like pods, where reading a text would otherwise be much of a change's work. */
const PLAIN_BLOCKS = 64;

/** Something that has a text. Only CompressedTexts sets these two. */
export interface TextOwner {
  block?: Block<never>;
  position: number;
}

interface Block<Owner> {
  /** The texts as they are, or their deflated bytes as a Latin-1 string. */
  content: string[] | string;
  /** By position. A deleted text leaves a gap. */
  owners: (Owner | undefined)[];
  gaps: number;
}

/**
 * Keeps many one-line texts that resemble each other in a small part of their size, by deflating them in blocks.
 * Adding, reading or deleting one touches one block, however many there are.
 */
export class CompressedTexts<Owner extends TextOwner> {
  private open: Block<Owner> = { content: [], owners: [], gaps: 0 };
  private openLength = 0;
  private readonly blocks = new Set([this.open]);

  /** Blocks are deflated only while there are more than `plainBlocks`. */
  constructor(private readonly plainBlocks = PLAIN_BLOCKS) {}

  add(owner: Owner, text: string): void {
    const { open } = this;
    const texts = open.content as string[];
    owner.block = open as Block<never>;
    owner.position = open.owners.push(owner) - 1;
    texts.push(text);
    this.openLength += text.length;
    if (this.openLength < BLOCK_LENGTH) return;
    if (this.blocks.size > this.plainBlocks)
      open.content = deflateRawSync(texts.join('\n'), { level: 1 }).toString('latin1');
    this.open = { content: [], owners: [], gaps: 0 };
    this.openLength = 0;
    this.blocks.add(this.open);
    this.compact(open);
  }

  get({ block, position }: Owner): string {
    return textsIn(block!.content)[position]!;
  }

  delete(owner: Owner): void {
    const block: Block<Owner> = owner.block!;
    block.owners[owner.position] = undefined;
    block.gaps++;
    owner.block = undefined;
    if (block !== this.open) this.compact(block);
  }

  /**
   * Every text, with the ending that `endingOf` gives its owner now in place of its last character. The texts are
   * inflated only as they are read, and later changes do not show.
   */
  withEndings(endingOf: (owner: Owner) => string): Iterable<string> {
    const blocks = Array.from(this.blocks, ({ content, owners }) => ({
      content: content.slice(),
      endings: owners.map((owner) => (owner ? endingOf(owner) : '')).join('\n'),
    }));
    return (function* () {
      for (const { content, endings } of blocks) {
        const texts = textsIn(content);
        for (const [at, ending] of endings.split('\n').entries())
          if (ending) yield texts[at]!.slice(0, -1) + ending;
      }
    })();
  }

  /** Moves the texts out of a full block that is mostly gaps. */
  private compact(block: Block<Owner>): void {
    if (2 * block.gaps <= block.owners.length) return;
    this.blocks.delete(block);
    const texts = textsIn(block.content);
    block.owners.forEach((owner, position) => owner && this.add(owner, texts[position]!));
  }
}

function textsIn(content: string[] | string): string[] {
  if (typeof content !== 'string') return content;
  return inflateRawSync(Buffer.from(content, 'latin1'), { chunkSize: 2 * BLOCK_LENGTH })
    .toString()
    .split('\n');
}
