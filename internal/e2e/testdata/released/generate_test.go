package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pager/pager/flow"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
	"github.com/pager/pager/records"
	"github.com/pager/pager/records/store"
)

// This file compiles in a checkout of the release: see README.md.

var allItems = store.NewTable[records.Record]("items")

// A liveChat plays the chat's side of the story against a running pager.
type liveChat struct {
	*rig
	names map[string]item.ID
}

func readItems(r *rig, db *store.DB) (all []records.Record) {
	r.must(db.View(func(tx *store.Tx) error {
		for row, err := range allItems.Range(tx, store.Span{}) {
			r.must(err)
			all = append(all, row.Value)
		}
		return nil
	}))
	return all
}

func (c liveChat) name(name string) {
	synctest.Wait()
	for _, rec := range readItems(c.rig, c.pager.records.DB) {
		if card := c.telegram.Message(rec.Card.Chat, rec.Card.ID); time.Since(card.Date) <= 2*time.Second {
			c.names[name] = rec.ID
			return
		}
	}
	c.t.Fatalf("%s has no card", name)
}

// nameOthers names the items that the story cannot tell by the time of their cards.
func (c liveChat) nameOthers() {
	for _, rec := range readItems(c.rig, c.pager.records.DB) {
		for i, state := range releasedStates {
			if t := rec.Token; t != nil && (strings.Contains(t.Name, state) || strings.Contains(t.Name, fmt.Sprint(2001+i))) {
				c.names[state+" token"] = rec.ID
			}
		}
		if rec.Storm != nil {
			c.names["open storm"] = rec.ID
		}
	}
}

func (c liveChat) cardOf(name string) fakegram.Message {
	synctest.Wait()
	c.nameOthers()
	if c.names[name] == "" {
		c.t.Fatalf("no item is named %s", name)
	}
	card := c.record(c.names[name]).Card
	return c.telegram.Message(card.Chat, card.ID)
}

func (c liveChat) press(name, button string) {
	card := c.cardOf(name)
	id, err := c.telegram.Press(c.person, card, label(card, button))
	c.must(err)
	if answer := c.answer(id); answer.Alert {
		c.t.Errorf("%s on %s: %s", button, name, answer.Text)
	}
}

func (c liveChat) reply(name, text string) { c.telegram.Reply(c.person, c.cardOf(name), text) }
func (c liveChat) say(text string)         { c.telegram.Say(c.person, stageChat, 0, text) }
func (c liveChat) pagerDoes(func())        {}

func (c liveChat) breakGitHub(fault fakehub.Fault) { c.github.Inject(fault) }

func (c liveChat) control(name, request string) {
	status, answer := c.knock(strings.ReplaceAll(request, "ITEM", string(c.names[name])), time.Now(), nil)
	equal(c.rig, "the status, with "+answer, status, 200)
}

func (c liveChat) stopRun(name string) { c.stopIn(c.pager.engine, name) }

func (c liveChat) stopIn(engine *flow.Engine, name string) {
	runs, err := engine.Runs(flow.Query{Flow: "close", Key: string(c.names[name])})
	c.must(err)
	c.must(engine.Stop(runs[0].ID))
}

func (c liveChat) breakTelegram(text string, status int) func() {
	return c.telegram.Inject(fakegram.Fault{Method: "sendMessage", When: holding(text), Effect: fakegram.Refuse(status, "Something is wrong")})
}

func TestGenerateReleasedData(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, onFile, releasedSettings(), "PAGER_TELEGRAM_RATE=100") // slow enough for a storm
		chat := liveChat{r, map[string]item.ID{}}
		story := newReleasedStory(t, r.stage, chat, fakehub.Deliver)
		r.telegram.AddChat(releasedPublicForum())
		r.up()
		story.play()
		synctest.Wait()
		chat.nameOthers()

		// The file is copied while pager runs, as a crash would leave it.
		image, err := os.ReadFile(filepath.Join(r.dir, "pager.db"))
		r.must(err)
		path := filepath.Join(t.TempDir(), "pager.db")
		r.must(os.WriteFile(path, image, 0o600))
		db, err := store.Open(path)
		r.must(err)
		engine := flow.New(db, flow.Config{})
		chat.stopIn(engine, "is being stopped") // as "pager runs stop" does with no server

		record := releasedRecord{Chats: map[int64]fakegram.History{}}
		record.Posted = story.issues["lost its answer"].State().Comments[0].Body
		for _, id := range []int64{stageChat, releasedPublicChat} {
			record.Chats[id] = fakegram.History{Messages: r.telegram.Messages(id), Topics: r.telegram.Topics(id)}
		}
		for _, call := range r.telegram.Calls("getUpdates") {
			record.NextUpdate = max(record.NextUpdate, call.Params.Int("offset"))
		}
		names := map[item.ID]string{}
		for name, id := range chat.names {
			names[id] = name
		}
		equal(r, "items with a name", len(names), len(chat.names))
		for _, rec := range readItems(r, db) {
			record.Items = append(record.Items, releasedItem{names[rec.ID], rec.ID, rec.Kind, rec.Status(time.Now()), rec.Card.Chat, rec.Card.ID})
		}
		runs, err := engine.Runs(flow.Query{Limit: 1000})
		r.must(err)
		for _, run := range runs {
			record.Runs = append(record.Runs, releasedRun{run.ID, run.Flow, run.Key, string(run.Status)})
		}

		var backup bytes.Buffer
		r.must(db.Backup(&backup))
		r.must(db.Close())
		equal(r, "the backup holds the key", bytes.Contains(backup.Bytes(), []byte(releasedKey)), true)
		image, err = os.ReadFile(path)
		r.must(err)
		text, err := json.MarshalIndent(record, "", " ")
		r.must(err)
		for name, data := range map[string][]byte{"pager.db": image, "pager.backup": backup.Bytes(), "record.json": text} {
			var packed bytes.Buffer
			w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
			_, err := w.Write(data)
			r.must(err)
			r.must(w.Close())
			r.must(os.WriteFile(filepath.Join(os.Getenv("OUT"), name+".gz"), packed.Bytes(), 0o644))
		}
	})
}
