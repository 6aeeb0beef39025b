package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Zsh completes only in its line editor, so this types into one on a terminal of its own.
const pressTabInZsh = `zmodload zsh/zpty; zpty shell $0 -f -i
zpty -w shell 'autoload -U compinit; compinit -D -u; source <(pager completion zsh)'
zpty -w shell 'show() { echo "{{$BUFFER}}"; exit }; zle -N show; bindkey "^X" show; echo re""ady'
zpty -r shell screen '*ready*'
zpty -wn shell $'pager runs re\t\C-x'
zpty -r shell screen '*{{pager*}}*'
echo ${screen##*runs }`

func TestTheShellsCompleteWithTheirScripts(t *testing.T) {
	t.Parallel()
	for shell, script := range map[string]string{
		"bash": `source <(pager completion bash); COMP_WORDS=(pager runs re) COMP_CWORD=2; _pager pager re; echo "${COMPREPLY[@]}"`,
		"zsh":  pressTabInZsh,
		"fish": `pager completion fish | source; complete -C "pager runs re"`,
	} {
		t.Run(shell, func(t *testing.T) {
			path, err := exec.LookPath(shell)
			if err != nil {
				t.Skip(shell, "is not installed")
			}
			cmd := exec.Command(path, "-c", script)
			cmd.Env = []string{"PATH=" + filepath.Dir(binary(t)), "HOME=" + t.TempDir(), "GORACE=atexit_sleep_ms=0"}
			if output, err := cmd.Output(); err != nil || !strings.HasPrefix(string(output), "retry") {
				t.Errorf("got %q, %v", output, err)
			}
		})
	}
}
