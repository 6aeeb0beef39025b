package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/telegram"
)

// A sender is someone who has sent the code.
type sender struct {
	telegram.User
	Asked bool   // the question for their login has been answered
	Login string // empty if they are left out
}

// askTeam links those who sent the code to their GitHub logins. If only one
// person sent it, they are taken to be the GitHub token's user. Otherwise it asks
// about each.
func (w *wizard) askTeam(ctx context.Context) error {
	if len(w.draft.Senders) == 0 { // the chat and its people were kept
		return nil
	}
	if err := w.telegram.Drain(ctx, 0, w.handleUpdate); err != nil {
		w.console.printWarning("Cannot see who else has sent the code (%v). \"pager add-person\" adds them later.", err)
	}
	if len(w.draft.Senders) == 1 && w.login != "" {
		w.draft.Senders[0].Login = w.login
		return nil
	}
	w.console.print("")
	for i := range w.draft.Senders {
		if w.draft.Senders[i].Asked {
			continue
		}
		if err := w.askLogin(ctx, &w.draft.Senders[i], i == 0); err != nil {
			return err
		}
	}
	return nil
}

// askLogin asks for one sender's login. Any but the first may be left out.
func (w *wizard) askLogin(ctx context.Context, s *sender, first bool) error {
	q := question{prompt: fmt.Sprintf("GitHub login of %q", s.Name)}
	if s.Username != "" {
		q.prompt += " (@" + s.Username + ")"
	}
	if !first {
		q.prompt += " [Enter leaves them out]"
	} else if w.login != "" {
		q.defaultAnswer = w.login
		q.prompt += " [" + w.login + "]"
	}
	q.accept = func(answer string) error {
		if answer == "" && !first {
			return nil
		}
		login, err := config.ParseLogin(answer)
		if err != nil {
			return errors.New("that is not a GitHub login, such as octocat")
		}
		hasLogin := func(other sender) bool { return other.Asked && strings.EqualFold(other.Login, login) }
		if slices.ContainsFunc(w.draft.Senders, hasLogin) {
			return errors.New("that login is already someone else's")
		}
		s.Login = login
		return nil
	}
	if err := w.console.ask(ctx, q); err != nil {
		return err
	}
	s.Asked = true
	return w.saveDraft()
}

// peopleTables returns the [[people]] tables. Someone who is already there keeps
// their other keys.
func (w *wizard) peopleTables() (tables []map[string]any) {
	for _, s := range w.draft.Senders {
		if s.Login == "" {
			continue
		}
		table := map[string]any{"telegram": s.ID, "github": s.Login}
		for _, known := range w.existing.People {
			if known.Telegram != s.ID {
				continue
			}
			if known.TokenFile != "" {
				table["token_file"] = known.TokenFile
			} else if known.Token != "" {
				table["token"] = known.Token.Reveal()
			}
			if len(known.Teams) > 0 {
				table["teams"] = known.Teams
			}
			if known.Timezone != nil {
				table["timezone"] = known.Timezone.String()
			}
			if known.QuietHours != (config.QuietHours{}) {
				table["quiet_hours"] = known.QuietHours.String()
			}
		}
		tables = append(tables, table)
	}
	return tables
}
