package demo

import (
	"fmt"
	"strings"
	"time"

	"github.com/pager/pager/internal/config"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
)

// nobodyAnswers is the scene in which an urgent card goes round a rotation of three.
func (n *narrator) nobodyAnswers() {
	n.chapter("7. An urgent card that nobody answers goes round")
	s := n.stage
	second, third := fakegram.User{ID: UserID + 1, Name: "Colleague"}, fakegram.User{ID: UserID + 2, Name: "Newcomer"}
	s.Environ = append(s.Environ,
		fmt.Sprintf("PAGER_PEOPLE=%d:maintainer,%d:%s,%d:newcomer", UserID, second.ID, colleague, third.ID),
		"PAGER_ONCALL_PEOPLE=maintainer,"+colleague+",newcomer", "PAGER_ONCALL_ROUNDS=1")
	cfg, err := config.Load("", s.Environ)
	n.check(err)
	if n.err != nil {
		return
	}
	cfg.OnCall.Wait = time.Second // the settings allow no less than a minute
	s.Pager.Reload(cfg, nil)
	s.Telegram.Join(ChatID, second, third)
	s.Telegram.Start(s.Person)
	s.Telegram.Start(second)
	n.waitForMessage(second.ID, "pager now tells you here")
	n.say("Three people form a rotation. A page waits one second here, and ten minutes by default.")

	s.Repo.StartRun(fakehub.RunSpec{Workflow: "Release", By: "visitor", Message: "Ship the cart"}).Finish("failure")
	n.say("A run fails on main. Its card comes silently, and the maintainer, who is on call, is paged in private.")
	n.printCard(n.waitForMessage(UserID, "needs you"))
	n.waitForMessage(second.ID, "needs you")
	n.say("Nobody presses Ack, so the colleague is paged. The newcomer has not started the bot, and is paged in the group.")
	n.printCard(n.waitForMessage(ChatID, "needs newcomer"))
	n.say("That was the last round, so the group is told. The card shows who was tried.")
	n.printCard(n.waitForMessage(ChatID, "Nobody answered. 1 urgent item"))
	n.printCard(n.waitForCard("Release on main", "Paged maintainer, colleague, newcomer", "Nobody answered"))
}

// waitForMessage returns the first message in a chat that holds a text, once there is one.
func (n *narrator) waitForMessage(chat int64, text string) (found fakegram.Message) {
	n.waitUntil(func() bool {
		for _, message := range n.stage.Telegram.Shown(chat) {
			if strings.Contains(message.Text, text) {
				found = message
				return true
			}
		}
		return false
	})
	return found
}
