package markdown

import (
	"bytes"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// This file sets goldmark up. Left alone, it takes quadratic time for deep nesting, for
// signs such as "[" that are never closed, and for a wide table with short rows. Each of
// those has a limit here, and what is past a limit is read as plain text.

const (
	maxDepth    = 24  // of quotations, lists and their items
	maxAttempts = 400 // to read a sign as markup, in one paragraph
)

// gitHubParser returns the parser, which is safe for concurrent use.
var gitHubParser = sync.OnceValue(func() parser.Parser {
	blocks := parser.DefaultBlockParsers()
	for i, block := range blocks {
		blocks[i].Value = depthLimit{block.Value.(parser.BlockParser)}
	}
	inlines := append(parser.DefaultInlineParsers(),
		util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
		util.Prioritized(extension.NewStrikethroughParser(), 500),
		util.Prioritized(extension.NewLinkifyParser(), 999),
	)
	for i, inline := range inlines {
		inlines[i].Value = attemptLimit{inline.Value.(parser.InlineParser)}
	}
	return parser.NewParser(
		parser.WithBlockParsers(blocks...),
		parser.WithInlineParsers(inlines...),
		parser.WithParagraphTransformers(
			util.Prioritized(definitionLimit{parser.LinkReferenceParagraphTransformer}, 100),
			util.Prioritized(cellLimit{extension.NewTableParagraphTransformer()}, 200),
		),
	)
})

// A depthLimit opens nothing but paragraphs and list items below [maxDepth].
type depthLimit struct{ parser.BlockParser }

func (p depthLimit) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	beginsWithSign := p.Trigger() != nil
	if depth > maxDepth && beginsWithSign && parent.Kind() != ast.KindList {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// An attemptLimit stops reading signs as markup after [maxAttempts] in a paragraph. Each
// attempt may search the rest of the paragraph for the closing sign.
type attemptLimit struct{ parser.InlineParser }

// attempts counts for the paragraph that is being read.
type attempts struct {
	paragraph ast.Node
	count     int
}

var attemptsKey = parser.NewContextKey()

func (p attemptLimit) Parse(paragraph ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	if util.IsPunct(reader.Peek()) {
		made := pc.ComputeIfAbsent(attemptsKey, func() any { return &attempts{} }).(*attempts)
		if made.paragraph != paragraph {
			*made = attempts{paragraph: paragraph}
		}
		made.count++
		if made.count > maxAttempts {
			return nil
		}
	}
	return p.InlineParser.Parse(paragraph, reader, pc)
}

// CloseBlock implements [parser.CloseBlocker] for the parsers that need it.
func (p attemptLimit) CloseBlock(paragraph ast.Node, reader text.Reader, pc parser.Context) {
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(paragraph, reader, pc)
	}
}

// A definitionLimit looks for the definitions of links only in paragraphs of up to [maxAttempts] lines.
type definitionLimit struct{ parser.ParagraphTransformer }

func (t definitionLimit) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	if paragraph.Lines().Len() <= maxAttempts {
		t.ParagraphTransformer.Transform(paragraph, reader, pc)
	}
}

// A cellLimit makes no table that would have more cells than its source has bytes.
type cellLimit struct{ parser.ParagraphTransformer }

func (t cellLimit) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	rows := paragraph.Lines().Len()
	columns, size := 0, 0
	for i := range rows {
		row := paragraph.Lines().At(i)
		columns = max(columns, bytes.Count(row.Value(reader.Source()), []byte("|")))
		size += row.Len()
	}
	if columns > 0 && columns*rows <= size {
		t.ParagraphTransformer.Transform(paragraph, reader, pc)
	}
}
