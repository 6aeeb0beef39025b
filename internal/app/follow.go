package app

import (
	"context"
	"time"

	"github.com/pager/pager/github"
	"github.com/pager/pager/internal/card"
	"github.com/pager/pager/internal/follow"
	"github.com/pager/pager/internal/show"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// wireFollower builds the part that follows people into other repositories.
func (p *Pager) wireFollower() (err error) {
	var period time.Duration
	if p.Config.GitHub.Follows() {
		period = max(p.Config.GitHub.Poll.Every, time.Minute)
	}
	p.follower, err = follow.New(follow.Config{
		Records:    p.Records,
		Intake:     p.intake,
		Engine:     p.Engine,
		Policy:     p.Policy,
		OwnToken:   p.settings.ownToken,
		AskToStart: p.askToStart,
		Period:     period,
		Log:        p.log,
	})
	return err
}

// ownToken returns the client with a person's own token, or nil if they have none.
func (s *settings) ownToken(person int64) *github.Client {
	if client, own := s.credential(person); own {
		return client
	}
	return nil
}

// askToStart asks a person, in the main chat, to start the bot.
func (p *Pager) askToStart(ctx context.Context, person item.Person) error {
	chat, err := records.Read(p.Records, func(tx *store.Tx) (int64, error) { return p.Records.CurrentChat(tx, p.Policy().Chat) })
	if err != nil {
		return err
	}
	return p.reconciler.SendReply(ctx, show.Reply{
		To:      records.Message{Chat: chat},
		Silent:  p.Config.QuietHours.Contains(p.Policy().Now()),
		Compose: func(show.Audience) (card.Card, error) { return card.Card{Text: card.AskToStart(person)}, nil },
	})
}
