package contract

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/telegram"
)

// A scratchChat is a group with topics, in which a bot is an admin and may write anything.
type scratchChat struct {
	*service
	api, token string
	id         string
}

func withScratchChat(t *testing.T, test func(*scratchChat)) {
	withService(t, func(s *service) {
		c := &scratchChat{service: s}
		if s.standIns == nil {
			c.api = cmp.Or(os.Getenv("PAGER_TEST_TELEGRAM_API_URL"), "https://api.telegram.org")
			c.token = s.setting("PAGER_TEST_TELEGRAM_TOKEN")
			c.id = s.setting("PAGER_TEST_TELEGRAM_CHAT")
		} else {
			c.serveStandIn()
		}
		test(c)
	})
}

func (c *scratchChat) serveStandIn() {
	const id = -1001234567890
	c.api = "http://telegram.test"
	c.token = fakegram.Token
	c.id = strconv.FormatInt(id, 10)
	server := fakegram.New(c.token)
	server.AddChat(fakegram.Forum(id))
	c.standIns.Handle("telegram.test", server)
}

// call makes a call about the chat. It is slow enough for a group's limit of 20 writes a minute.
func (c *scratchChat) call(method string, params fields) response {
	c.Helper()
	time.Sleep(3500 * time.Millisecond)
	all := fields{"chat_id": c.id}
	maps.Copy(all, params)
	return c.send("POST", c.api+"/bot"+c.token+"/"+method, http.Header{}, all)
}

// A message is also the result of createForumTopic.
type message struct {
	ID       int64 `json:"message_id"`
	Topic    int64 `json:"message_thread_id"`
	Entities []struct{ Type string }
	Markup   struct {
		Rows [][]fields `json:"inline_keyboard"`
	} `json:"reply_markup"`
}

func (m message) count(entityType string) (n int) {
	for _, entity := range m.Entities {
		if entity.Type == entityType {
			n++
		}
	}
	return n
}

// result makes a call that must succeed.
func (c *scratchChat) result(method string, params fields) message {
	c.Helper()
	return decode[struct{ Result message }](c.service, c.call(method, params)).Result
}

func html(text string) fields { return fields{"text": text, "parse_mode": "HTML"} }

func withButtons(rows ...[]fields) fields {
	return fields{"text": "Buttons", "reply_markup": fields{"inline_keyboard": rows}}
}

// wantError wants a refusal that pager's client takes for the given error.
func (c *scratchChat) wantError(res response, want error) {
	c.Helper()
	var body struct{ Description string }
	c.must(json.Unmarshal(res.body, &body))
	if !errors.Is(&telegram.Error{Code: res.status, Description: body.Description}, want) {
		c.Errorf("the answer is %d: %s\nwant one that means %q", res.status, body.Description, want)
	}
}
