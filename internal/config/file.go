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

// maxFileBytes is enough for thousands of rules. There is a limit because finding
// the line of each key takes time quadratic in the size of the file.
const maxFileBytes = 256 << 10

// readText reads a file in UTF-8, or in what its byte order mark says.
func readText(name string) (string, error) {
	f, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	decoded := transform.NewReader(f, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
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
	// Read the text twice: only the decoder checks all of TOML's rules, and only
	// the parser gives line numbers.
	if err := toml.Unmarshal([]byte(text), new(map[string]any)); err != nil {
		return nil, Problems{syntaxProblem(name, text, err)}
	}
	f := flattener{name: name}
	f.parser.Reset([]byte(text))
	section := ""
	for f.parser.NextExpression() {
		node := f.parser.Expression()
		if node.Kind == unstable.KeyValue {
			f.keyValue(section, node)
		} else { // a [section] or [[table]] header
			section, _ = f.key("", node)
			f.table++
		}
	}
	return f.entries, f.parser.Error()
}

// syntaxProblem describes a file that is not TOML. It leaves out the decoder's
// excerpt of the file, which could show a secret.
func syntaxProblem(name, text string, err error) Problem {
	where, badLine := name, ""
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		number, _ := decodeErr.Position()
		lines := strings.Split(text, "\n")
		where = fmt.Sprintf("%s:%d", name, number)
		badLine = lines[min(number, len(lines))-1]
	}
	return Problem{Where: where, Text: "not valid TOML: " + explainSyntax(badLine, err)}
}

// explainSyntax gives the cause and the fix. Accidents of saving and pasting get
// messages of their own, since the decoder's do not lead to the fix.
func explainSyntax(line string, err error) string {
	line = strings.TrimSuffix(line, "\r")
	hidden := describeHiddenChar(line)
	switch {
	case strings.Contains(line, "\r"):
		return "a line ends in a carriage return alone; save the file with Unix (LF) or Windows (CRLF) line endings"
	case strings.HasPrefix(strings.TrimSpace(line), "```"):
		return "this line is a Markdown code fence; delete the lines that start with ```"
	case hidden != "":
		return "this line has " + hidden + "; type it again, with plain spaces and straight quotes"
	default:
		return strings.TrimPrefix(err.Error(), "toml: ") +
			`; write each key once, as key = "text", with plain spaces and straight quotes ('single' ones around backslashes)`
	}
}

// A flattener turns a TOML document into entries.
type flattener struct {
	name    string
	parser  unstable.Parser
	table   int // how many tables have begun
	entries []entry
}

// canonicalKey returns the usual spelling of a key. Letter case does not matter,
// and a hyphen is as good as an underscore.
func canonicalKey(key string) string {
	return strings.ReplaceAll(strings.ToLower(Trim(item.NormalizeSpaces(key))), "-", "_")
}

// key returns a node's full key and its line.
func (f *flattener) key(section string, node *unstable.Node) (key string, line int) {
	key = section
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		key += "." + canonicalKey(string(part.Data))
		line = f.parser.Shape(part.Raw).Start.Line
	}
	return strings.TrimPrefix(key, "."), line
}

// keyValue adds the entry for one key = value.
func (f *flattener) keyValue(section string, node *unstable.Node) {
	key, line := f.key(section, node)
	e := entry{key: key, where: fmt.Sprintf("%s:%d", f.name, line), line: line, dir: filepath.Dir(f.name), table: f.table}
	f.value(&e, node.Value())
	// An empty list in a section is kept, so that a rule's empty condition is reported.
	// At the top, as in rules = [], it says nothing.
	listInSection := e.isList && strings.Contains(key, ".")
	if len(e.values) > 0 || listInSection {
		f.entries = append(f.entries, e)
	}
}

// value adds a node's values to e. An inline table's keys become entries of
// their own.
func (f *flattener) value(e *entry, node *unstable.Node) {
	switch node.Kind {
	case unstable.InlineTable:
		if e.isList {
			f.table++
		}
		for children := node.Children(); children.Next(); {
			f.keyValue(e.key, children.Node())
		}
	case unstable.Array:
		e.isList = true
		for children := node.Children(); children.Next(); {
			f.value(e, children.Node())
		}
	default:
		e.isBool = e.isBool || node.Kind == unstable.Bool
		e.values = append(e.values, string(node.Data))
	}
}
