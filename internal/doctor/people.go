package doctor

import (
	"fmt"
	"strings"

	"github.com/pager/pager/item"
)

// WhoCanDoWhat says which buttons each person can use. It makes no call, and reads only the
// input's Settings and Credential.
func WhoCanDoWhat(in Input) (fs Findings) {
	if in.Settings.ReadOnly {
		fs.ok("read_only is on, so no button changes GitHub")
		return fs
	}
	team := in.Settings.Team()
	var withToken, withoutToken, withoutLogin []string
	for _, person := range team {
		_, own := in.Credential(person.Telegram)
		if own {
			withToken = append(withToken, nameOf(person, team))
		} else {
			withoutToken = append(withoutToken, nameOf(person, team))
		}
		if person.GitHub == "" && !own {
			withoutLogin = append(withoutLogin, nameOf(person, team))
		}
	}
	if len(withToken) > 0 {
		fs.ok("%s can use every button, in their own name", strings.Join(withToken, ", "))
	}
	if len(withoutToken) > 0 {
		fs = append(fs, withoutOwnToken(in, withoutToken, len(withToken) == 0))
	}
	if len(withoutLogin) > 0 {
		fs.add(Note, "pager knows no GitHub login for "+strings.Join(withoutLogin, ", ")+", so nothing is ever their own turn",
			`run "pager add-person LOGIN ID" for each`)
	}
	return fs
}

func nameOf(person item.Person, team item.Team) string {
	switch {
	case person.GitHub != "":
		return person.GitHub
	case len(team) == 1:
		return "the only user"
	default:
		return fmt.Sprint("Telegram user ", person.Telegram)
	}
}

// withoutOwnToken says what the people who have no token of their own cannot do.
func withoutOwnToken(in Input, names []string, isEveryone bool) Finding {
	fix := "give each a token of their own, as token in their [[people]] table"
	if in.Settings.GitHub.AppID != 0 {
		fix += ", or for the App's owner as github.user_token"
	}
	who := strings.Join(names, ", ")
	const others = "; the other buttons work, with the shared credential"
	if mayMerge := in.Settings.GitHub.SharedMerge || len(in.Settings.Team()) == 1; mayMerge {
		return Finding{Level: Note, Text: who + " cannot Approve, Request changes, Deploy or Reject" + others, Fix: fix}
	}
	fix += "; for Merge alone, set github.shared_merge = true"
	if isEveryone {
		return Finding{Level: Problem, Text: "nobody can Approve, Request changes, Merge, Deploy or Reject" + others, Fix: fix}
	}
	return Finding{Level: Note, Text: who + " cannot Approve, Request changes, Merge, Deploy or Reject" + others, Fix: fix}
}

// checkTokenOwner finds a person's token that belongs to someone else.
func (c *checker) checkTokenOwner(name, login string) {
	for _, person := range c.in.Settings.People {
		isTheirs := name == person.TokenSetting()
		if isTheirs && !strings.EqualFold(login, person.GitHub) {
			c.findings.add(Problem, fmt.Sprintf("what %s presses would be done in the name of %s", person.GitHub, login),
				"correct the login or the token in their [[people]] table")
		}
	}
}
