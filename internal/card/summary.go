package card

import (
	"strconv"

	"github.com/pager/pager/internal/markdown"
	"github.com/pager/pager/item"
)

// A Summary names an item in a list or a topic name. It is plain text.
type Summary struct {
	Repo  string // owner/name, or words for an update that spans repositories
	Ref   string // a thread's number, as in "#12"; empty for other kinds
	Title string
	URL   string
}

// Summarize names an item.
func Summarize(it item.Item) Summary {
	title := markdown.Emoji(wordingOf(it.Kind).title(it))
	return Summary{Repo: repoName(it.RepoName()), Ref: ref(it), Title: title, URL: it.URL()}
}

// Where returns the repository and the number, as in "acme/shop#12".
func (s Summary) Where() string { return s.Repo + s.Ref }

const severalRepos = "several repositories"

func repoName(name string) string {
	if name == item.SeveralRepos {
		return severalRepos
	}
	return name
}

func ref(it item.Item) string {
	if it.Thread == nil {
		return ""
	}
	return "#" + strconv.Itoa(it.Thread.Number)
}
