package card

import "strings"

// SignedComment returns a comment for GitHub with its author's name below it. It is for
// a comment that is posted with the shared token, and so under another's name.
func SignedComment(markdown, author string) string {
	// Inside a code span, the name can mention nobody and link to nothing.
	author = strings.NewReplacer("`", "'", "\n", " ").Replace(author)
	return markdown + "\n\n— written by `" + author + "`"
}
