package fakegram_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/pager/pager/internal/sandbox/fakegram"
)

// schema is the part of the Bot API's published description that says what replies look like.
type schema struct {
	Methods map[string]struct{ Returns []string }
	Types   map[string]struct {
		Subtypes []string
		Fields   []struct {
			Name     string
			Types    []string
			Required bool
		}
	}
}

// check returns nil if value is of one of the named types.
func (s schema) check(value any, types []string) error {
	var problems []error
	for _, name := range types {
		err := s.checkOne(value, name)
		if err == nil {
			return nil
		}
		problems = append(problems, fmt.Errorf("%s: %w", name, err))
	}
	return errors.Join(problems...)
}

func (s schema) checkOne(value any, name string) error {
	element, isArray := strings.CutPrefix(name, "Array of ")
	if subtypes := s.Types[name].Subtypes; subtypes != nil {
		return s.check(value, subtypes)
	}
	if list, ok := value.([]any); ok && isArray {
		var problems []error
		for _, v := range list {
			problems = append(problems, s.checkOne(v, element))
		}
		return errors.Join(problems...)
	}
	if o, ok := value.(obj); ok && !isArray {
		return s.checkObject(o, name)
	}
	if fmt.Sprintf("%T", value) != map[string]string{"String": "string", "Integer": "float64", "Boolean": "bool"}[name] {
		return fmt.Errorf("got %v", value)
	}
	return nil
}

func (s schema) checkObject(o obj, name string) error {
	known := 0
	for _, f := range s.Types[name].Fields {
		value, ok := o[f.Name]
		if !ok && !f.Required {
			continue
		}
		if err := s.check(value, f.Types); err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
		known++
	}
	if known != len(o) {
		return fmt.Errorf("unknown field in %v", o)
	}
	return nil
}

func TestRepliesMatchThePublishedDescription(t *testing.T) {
	data, err := os.ReadFile("../../../../shared/data/telegram-bot-api.json")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the Bot API's description is not beside this checkout")
	}
	var s schema
	if err := errors.Join(err, json.Unmarshal(data, &s)); err != nil {
		t.Fatal(err)
	}
	inRig(t, func(r *rig) {
		r.SetTopics(private, true)
		topic := r.CreateTopic(person, forum, "x")
		m := r.send(forum, topic)
		gone := r.send(private, 0)
		r.DeleteMessage(private, gone.ID)
		r.PressData(person, m, "x")
		r.PressData(person, gone, "x")
		r.Reply(person, m, "/help @name")
		r.ReplyFormatted(person, m, fakegram.MustParseHTML(`<pre><code class="language-go">x</code></pre>`))
		r.ReplyPhoto(person, m, "a caption")
		r.ReplySticker(person, m)
		r.CloseTopic(person, forum, topic)
		r.Migrate(person, group, -1009)
		r.Start(person)
		r.SetBlocked(person, true)
		params := obj{
			"chat_id": forum, "user_id": 7000000001, "message_id": m.ID, "message_thread_id": topic, "name": "y", "parse_mode": "HTML",
			"text": `<a href="tg://user?id=7">a</a> <a href="https://example.com">b</a>`,
		}
		const methods = "getMe getChat getChatMember getWebhookInfo " +
			"sendMessage editMessageText createForumTopic editForumTopic getUpdates"
		for method := range strings.FieldsSeq(methods) {
			var result any
			err := json.Unmarshal(r.want("", method, params).Result, &result)
			if err := errors.Join(err, s.check(result, s.Methods[method].Returns)); err != nil {
				r.Errorf("%s: %v", method, err)
			}
		}
	})
}
