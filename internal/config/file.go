package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pager/pager/item"
)

// maxFileBytes holds thousands of rules. Reading takes quadratic time.
const maxFileBytes = 256 << 10

// readText reads a file in UTF-8, or in what its byte order mark says.
func readText(name string) (string, error) {
	f, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if len(text) > maxFileBytes {
		return "", &os.PathError{Op: "read", Path: name, Err: errors.New("larger than 256 KB")}
	}
	return string(text), err
}

// readFile returns the entries of a TOML file, in order. A file that is not
// TOML gives Problems.
func readFile(name string) ([]entry, error) {
	text, err := readText(name)
	if err != nil {
		return nil, fmt.Errorf("read the settings: %w", err)
	}
	// The decoder checks all of TOML's rules; only the parser knows the lines.
	if err := toml.Unmarshal([]byte(text), new(map[string]any)); err != nil {
		return nil, Problems{syntaxProblem(name, text, err)}
	}
	w := walker{name: name}
	w.parser.Reset([]byte(text))
	section := ""
	for w.parser.NextExpression() {
		if node := w.parser.Expression(); node.Kind == unstable.KeyValue {
			w.keyValue(section, node)
		} else {
			section, _ = w.key("", node)
			w.table++
		}
	}
	return w.entries, w.parser.Error()
}

// syntaxProblem gives the decoder's message without its excerpt of the file,
// which could show a secret.
func syntaxProblem(name, text string, err error) Problem {
	p := Problem{Where: name, Text: "not valid TOML: " + strings.TrimPrefix(err.Error(), "toml: ") +
		`; write each key once, as key = "text", with plain spaces and straight quotes ('single' ones around backslashes)`}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		p.Where = fmt.Sprintf("%s:%d", name, line)
		lines := strings.Split(text, "\n")
		if hidden := hiddenIn(lines[min(line, len(lines))-1]); hidden != "" {
			p.Text = "not valid TOML: this line has " + hidden + "; type it again, with plain spaces and straight quotes"
		}
	}
	return p
}

// A walker flattens a TOML document into entries.
type walker struct {
	name    string
	parser  unstable.Parser
	table   int
	entries []entry
}

// canonical returns the usual spelling of a key. Letter case does not matter,
// and a hyphen is as good as an underscore.
func canonical(key string) string {
	return strings.ReplaceAll(strings.ToLower(Trim(item.AsSeen(key))), "-", "_")
}

// key returns a node's full key and its line.
func (w *walker) key(section string, node *unstable.Node) (key string, line int) {
	key = section
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		key += "." + canonical(string(part.Data))
		line = w.parser.Shape(part.Raw).Start.Line
	}
	return strings.TrimPrefix(key, "."), line
}

func (w *walker) keyValue(section string, node *unstable.Node) {
	key, line := w.key(section, node)
	e := entry{key: key, where: fmt.Sprintf("%s:%d", w.name, line), line: line, dir: filepath.Dir(w.name), table: w.table}
	w.value(&e, node.Value())
	if len(e.texts) > 0 || e.list && strings.Contains(key, ".") {
		w.entries = append(w.entries, e)
	}
}

// value adds a node's texts to e. An inline table's keys become entries of
// their own.
func (w *walker) value(e *entry, node *unstable.Node) {
	switch node.Kind {
	case unstable.InlineTable:
		if e.list {
			w.table++
		}
		for children := node.Children(); children.Next(); {
			w.keyValue(e.key, children.Node())
		}
	case unstable.Array:
		e.list = true
		for children := node.Children(); children.Next(); {
			w.value(e, children.Node())
		}
	default:
		e.isBool = e.isBool || node.Kind == unstable.Bool
		e.texts = append(e.texts, string(node.Data))
	}
}
