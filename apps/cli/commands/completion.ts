// The scripts hand the words so far to the hidden `__complete`, which prints the words that can come next.
import { Argument, type Command } from 'commander';
import { examples } from '../flags.js';

const SCRIPTS = {
  bash: `_fleetgauge() {
  local IFS=$'\\n'
  COMPREPLY=($("\${COMP_WORDS[0]}" __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _fleetgauge fleetgauge`,
  zsh: `#compdef fleetgauge
_fleetgauge() {
  local -a found
  found=(\${(f)"$("\${words[1]}" __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( \${#found} )); then compadd -a found; else _files; fi
}
compdef _fleetgauge fleetgauge`,
  fish: `complete -c fleetgauge -a '(fleetgauge __complete -- (commandline -opc)[2..] (commandline -ct | string collect -a) 2>/dev/null)'`,
};

/** What an argument takes, where its description lists the words. */
const WORD_LIST = /^[a-z-]+(, [a-z-]+)+$/;

export function addCompletionCommand(program: Command): void {
  program
    .command('completion')
    .summary('print the script that completes commands in a shell')
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .addHelpText('after', examples({ 'In ~/.bashrc': 'source <(fleetgauge completion bash)' }))
    .action((shell: keyof typeof SCRIPTS) => console.log(SCRIPTS[shell]));
  program
    .command('__complete', { hidden: true })
    .argument('[words...]')
    .action((words: string[]) => {
      const typed = words.at(-1) ?? '';
      for (const word of wordsAfter(program, words.slice(0, -1), typed))
        if (word.startsWith(typed)) console.log(word);
    });
}

function wordsAfter(command: Command, before: string[], typed: string): readonly string[] {
  const inner = command.commands.find((each) => each.name() === before[0]);
  if (inner) return wordsAfter(inner, before.slice(1), typed);
  const help = command.createHelp();
  const optionTaking = (word?: string): Command['options'][number] | undefined =>
    command.options.find(
      ({ long, short, required }) => required && word !== undefined && [long, short].includes(word),
    );
  const option = optionTaking(before.at(-1));
  if (option) return option.argChoices ?? [];
  if (typed.startsWith('-')) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  if (command.commands.length > 0) return help.visibleCommands(command).map((each) => each.name());
  const given = before.filter((word, at) => !word.startsWith('-') && !optionTaking(before[at - 1]));
  const { argChoices, description = '' } = command.registeredArguments[given.length] ?? {};
  return argChoices ?? (WORD_LIST.test(description) ? description.split(', ') : []);
}
