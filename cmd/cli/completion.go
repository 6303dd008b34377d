package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/internal/fault"
)

// completionFlag, as the last argument, makes the program list what could come next and do nothing else.
const completionFlag = "--generate-bash-completion"

// Words reach the program as separate arguments and are never evaluated. Only the command's name and the word
// being typed are passed: after a "--" the flag would not be seen, and the command would run.
const bashCompletion = `_ppotrain() {
  local current=${COMP_WORDS[COMP_CWORD]} words=() word
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == -* ]] && break
    words+=("$word")
  done
  if [[ $current == -* ]]; then
    words+=(-)
  elif (( ${#words[@]} < COMP_CWORD - 1 )); then
    return
  fi
  COMPREPLY=($(compgen -W "$(SHELL=bash "${COMP_WORDS[0]}" "${words[@]}" ` + completionFlag + ` 2>/dev/null)" -- "$current"))
}
complete -o default -F _ppotrain ppotrain
`

func completionCommand() *cli.Command {
	return command(1, &cli.Command{
		Name:        "completion",
		Usage:       "print a completion script for bash, zsh or fish",
		ArgsUsage:   "bash|zsh|fish",
		Description: "Example:\n  source <(ppotrain completion bash)",
		Action: func(c *cli.Context) (err error) {
			script := bashCompletion
			shell := c.Args().First()
			switch shell {
			case "bash":
			case "zsh":
				script = "autoload -U +X compinit bashcompinit\n(( $+functions[compdef] )) || compinit\nbashcompinit\n" + script
			case "fish":
				script, err = c.App.ToFishCompletion()
				if err != nil {
					return err
				}
			default:
				return fault.Inputf("there is no completion for %q: choose bash, zsh or fish", shell)
			}
			_, err = fmt.Print(script)
			return err
		},
	})
}
