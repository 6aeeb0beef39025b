package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

type completionCmd struct {
	Shell string  `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
	Line  *string `hidden:"" help:"Print what can complete this command line."`
}

func (completionCmd) Help() string { return example("source <(pager completion bash)") }

// The scripts ask pager itself at each tab, so they never fall behind its
// commands. When it has nothing to offer, they complete a file's name.
const (
	bashCompletion = `_pager() {
	COMPREPLY=($("$1" completion bash --line="${COMP_WORDS[*]:0:COMP_CWORD} $2" 2>/dev/null))
}
complete -o default -F _pager pager
`
	zshCompletion = `#compdef pager
_pager() {
	local -a choices
	choices=(${(f)"$(${~words[1]} completion zsh --line="${words[1,CURRENT-1]} $PREFIX" 2>/dev/null)"})
	_describe pager choices || _files
}
if [[ $funcstack[1] == _pager ]]; then _pager; else compdef _pager pager; fi
`
	fishCompletion = `function __pager_choices
	set -l before (commandline -opc)
	set -l word (commandline -ct)
	$before[1] completion fish --line="$before $word" 2>/dev/null | string match -er .
	or __fish_complete_path "$word"
end
complete -c pager -f -a '(__pager_choices)'
`
)

func (c completionCmd) Run(in invocation, parsed *kong.Context) error {
	shell := map[string]struct{ script, format string }{ // the format takes a word and its help
		"bash": {script: bashCompletion, format: "%[1]s\n"},
		"zsh":  {script: zshCompletion, format: "%s:%s\n"},
		"fish": {script: fishCompletion, format: "%s\t%s\n"},
	}[c.Shell]
	if c.Line == nil {
		_, err := fmt.Fprint(in.stdout, shell.script)
		return err
	}
	words := strings.Split(*c.Line, " ")
	before := words[:len(words)-1]
	partial := words[len(words)-1]
	for _, choice := range choices(parsed.Model.Node, before, strings.HasPrefix(partial, "-")) {
		if strings.HasPrefix(choice.word, partial) {
			fmt.Fprintf(in.stdout, shell.format, choice.word, choice.help)
		}
	}
	return nil
}

type choice struct{ word, help string }

// choices returns what can follow the words: the command's flags if flags is set, and
// otherwise commands or values.
func choices(command *kong.Node, words []string, flags bool) (all []choice) {
	var wantsValue *kong.Flag // the last word, if it is a flag that takes a value
	for _, word := range words {
		i := slices.IndexFunc(command.Children, func(n *kong.Node) bool { return n.Name == word })
		if i >= 0 && wantsValue == nil {
			command = command.Children[i]
		}
		wantsValue = nil
		for _, flag := range flagsOf(command) {
			if word == "--"+flag.Name && !flag.IsBool() {
				wantsValue = flag
			}
		}
	}
	switch {
	case wantsValue != nil:
		return valuesOf(wantsValue.Value)
	case flags:
		for _, flag := range flagsOf(command) {
			all = append(all, choice{word: "--" + flag.Name, help: flag.Help})
		}
	case len(command.Positional) > 0:
		return valuesOf(command.Positional[0])
	default:
		for _, child := range command.Children {
			all = append(all, choice{word: child.Name, help: child.Help})
		}
	}
	return all
}

func flagsOf(command *kong.Node) []*kong.Flag { return slices.Concat(command.AllFlags(true)...) }

func valuesOf(v *kong.Value) (all []choice) {
	for _, value := range v.EnumSlice() {
		if value != "" {
			all = append(all, choice{word: value})
		}
	}
	return all
}
