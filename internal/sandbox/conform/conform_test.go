package conform

import (
	"net/url"
	"slices"
	"testing"

	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

func TestTheCheckOfRequestsFindsEachKindOfViolation(t *testing.T) {
	d := loadDescriptions()
	if d == nil {
		t.Skip("this needs the two API descriptions, in the folder above PAGER_TEST_PAYLOADS")
	}
	send := func(name, value string) []string {
		return d.telegramViolations(fakegram.Call{
			Method: "sendMessage", Params: fakegram.Params{"chat_id": "1", "text": "Hello", name: value},
		})
	}
	const pull = "/repos/acme/shop/pulls/1"
	for want, got := range map[string][]string{
		"no such method":                  d.telegramViolations(fakegram.Call{Method: "sendCard"}),
		"sendMessage has no field silent": send("silent", "true"),
		"ReplyParameters has no field id": send("reply_parameters", `{"message_id":1,"id":1}`),
		"InlineKeyboardButton lacks text": send("reply_markup", `{"inline_keyboard":[[{"callback_data":"x"}]]}`),
		"no such operation":               d.githubViolations(fakehub.Call{Method: "DELETE", Path: pull}),
		"no parameter page": d.githubViolations(fakehub.Call{
			Method: "GET", Path: pull, Query: url.Values{"page": {"2"}},
		}),
		"the body lacks body": d.githubViolations(fakehub.Call{
			Method: "POST", Path: "/repositories/7/issues/1/comments",
		}),
		"the body cannot have merge_method: fast": d.githubViolations(fakehub.Call{
			Method: "PUT", Path: pull + "/merge", Body: `{"merge_method":"fast"}`,
		}),
	} {
		if !slices.Equal(got, []string{want}) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
