package app

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/pager/pager/item"
	"github.com/pager/pager/telegram"
)

// This file is the running pager's part in "pager add-person".

const peoplePath = "/api/people"

// People are those who may use the bot, and those who have tried.
type People struct {
	Team      item.Team
	Strangers []Stranger // the newest first
}

// A Stranger is someone who has pressed a button or sent a command, and may not.
type Stranger struct {
	telegram.User
	InGroup bool // they did so in one of pager's groups, and not in their private chat
	At      time.Time
}

const keptStrangers = 20

// strangers remembers the newest few. It is only in memory, so that a stranger causes no write.
type strangers struct {
	mu     sync.Mutex
	newest []Stranger
}

func (s *strangers) add(stranger Stranger) {
	s.mu.Lock()
	defer s.mu.Unlock()
	others := slices.DeleteFunc(s.newest, func(other Stranger) bool { return other.ID == stranger.ID })
	s.newest = append([]Stranger{stranger}, others[:min(len(others), keptStrangers-1)]...)
}

// outside returns those who have not joined the team since.
func (s *strangers) outside(team item.Team) []Stranger {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.newest), func(stranger Stranger) bool {
		_, joined := team.FindByTelegramID(stranger.ID)
		return joined
	})
}

// handleUpdate is the [telegram.Handler].
func (p *Pager) handleUpdate(ctx context.Context, update telegram.Update) error {
	if press := update.Press; press != nil {
		p.noteIfStranger(press.From, press.Chat)
	}
	if message := update.Message; message != nil {
		if _, _, isCommand := message.Command(); isCommand {
			p.noteIfStranger(message.From, message.Chat)
		}
	}
	return p.actor.Handle(ctx, update)
}

func (p *Pager) noteIfStranger(user telegram.User, chat int64) {
	if _, known := p.Policy().Team.FindByTelegramID(user.ID); known || user.Bot {
		return
	}
	chats, _ := p.chats() // it returns those that it could read
	inGroup := slices.Contains(chats, chat)
	if inGroup || chat == user.ID {
		p.strangers.add(Stranger{User: user, InGroup: inGroup, At: time.Now()})
	}
}

func (p *Pager) servePeople(w http.ResponseWriter, _ *http.Request) {
	team := p.Policy().Team
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(People{Team: team, Strangers: p.strangers.outside(team)}) // it fails only if the client has gone
}

// People asks the running pager. If there is none, the error is [ErrNoServer].
func (c Client) People(ctx context.Context) (people People, err error) {
	if err := c.Config.PrepareData(); err != nil {
		return People{}, err
	}
	err = c.callServer(ctx, http.MethodGet, peoplePath, func(body io.Reader) error { return json.NewDecoder(body).Decode(&people) })
	return people, err
}
