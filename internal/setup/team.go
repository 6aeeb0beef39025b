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
	Asked bool
	Login string // empty if they are left out
}

// askTeam links those who sent the code to their GitHub logins. A sole sender
// is the token's user. Among several, whoever sent it first may not be.
func (w *wizard) askTeam(ctx context.Context) error {
	if len(w.Senders) == 0 { // the chat and its people were kept
		return nil
	}
	if err := w.telegram.Drain(ctx, 0, w.hear); err != nil {
		w.note("Cannot see who else has sent the code (%v). You can add them as [[people]] in the settings.", err)
	}
	if len(w.Senders) == 1 && w.login != "" {
		w.Senders[0].Login = w.login
		return nil
	}
	w.say("")
	for i := range w.Senders {
		if s := &w.Senders[i]; !s.Asked {
			if err := w.askLogin(ctx, s, i == 0); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *wizard) askLogin(ctx context.Context, s *sender, first bool) error {
	q := question{prompt: fmt.Sprintf("GitHub login of %q", s.Name)}
	if s.Username != "" {
		q.prompt += " (@" + s.Username + ")"
	}
	if !first {
		q.prompt += " [Enter leaves them out]"
	} else if q.fallback = w.login; w.login != "" {
		q.prompt += " [" + w.login + "]"
	}
	q.check = func(answer string) error {
		if answer == "" && !first {
			return nil
		}
		login, err := config.ParseLogin(answer)
		if err != nil {
			return errors.New("that is not a GitHub login, such as octocat")
		}
		if slices.ContainsFunc(w.Senders, func(other sender) bool { return other.Asked && strings.EqualFold(other.Login, login) }) {
			return errors.New("that login is already someone else's")
		}
		s.Login = login
		return nil
	}
	if err := w.ask(ctx, q); err != nil {
		return err
	}
	s.Asked = true
	return w.save()
}

// people returns the [[people]] tables. Someone who is already there keeps
// their token and their teams.
func (w *wizard) people() (tables []map[string]any) {
	for _, s := range w.Senders {
		if s.Login == "" {
			continue
		}
		table := map[string]any{"telegram": s.ID, "github": s.Login}
		for _, known := range w.present.People {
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
		}
		tables = append(tables, table)
	}
	return tables
}
