package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/control"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
)

func TestDraftAndFixDispatchWhatTheJobNeeds(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(*rig) (button, want string){
		"an issue's comment": func(r *rig) (string, string) {
			id := r.repo.OpenIssue("visitor", "A bug", "").Comment("visitor", "More")
			return "Draft", fmt.Sprintf(`"repo":"acme/shop","number":1,"pull":false,"language":"de","issueComment":%d}`, id)
		},
		"a review": func(r *rig) (string, string) {
			id := r.repo.OpenPull(fakehub.PullSpec{By: "visitor"}).Review("passerby", fakehub.Commented, "Hm")
			return "Draft", fmt.Sprintf(`"pull":true,"language":"de","review":%d}`, id)
		},
		"a review's comment": func(r *rig) (string, string) {
			id := r.repo.OpenPull(fakehub.PullSpec{By: "visitor"}).ReviewComment("passerby", "Hm", 0)
			return "Draft", fmt.Sprintf(`"reviewComment":%d}`, id)
		},
		"a discussion's comment": func(r *rig) (string, string) {
			r.repo.OpenDiscussion("visitor", "How?", "").Comment("passerby", "Hm", 0)
			return "Draft", `"discussion":true,"comment":"DC_`
		},
		"a red workflow": func(r *rig) (string, string) {
			run := r.repo.StartRun(fakehub.RunSpec{})
			run.Finish("failure")
			return "Fix", `"kind":"alarm","entries":[{"label":"CI","url":"` + run.URL()
		},
		"alerts": func(r *rig) (string, string) {
			r.repo.OpenAlert(fakehub.AlertSpec{Kind: fakehub.DependabotAlerts, Name: "lib", Summary: "Weak"})
			return "Fix", `"kind":"alert","entries":[{"label":"lib: Weak"`
		},
	} {
		t.Run(name, func(t *testing.T) {
			withControlRepo(t, func(r *rig, control *fakehub.Repo) {
				button, want := prepare(r)
				card := r.card()
				r.press(card, button)
				r.wantText(r.lastDispatch(control), "pager-"+strings.ToLower(button)+` {"item":"i`, want)
				r.wantText(r.refresh(card).Text, "⏳")
				r.wantButtons(card, "Open")
			}, "PAGER_CONTROL_LANGUAGE=de")
		})
	}
}

func TestADispatchIsNeverRepeatedAndNeverGoesToAPublicRepository(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, control *fakehub.Repo) {
		r.repo.OpenIssue("visitor", "A bug", "")
		card := r.card()
		control.Configure(func(s *fakehub.Settings) { s.Private = false })
		r.press(card, "Draft")
		r.wantText(r.refresh(card).Text, "Could not draft a reply", "must be private")
		text := r.telegram.Say(r.person, mainChat, 0, "@pager_bot hello")
		wantEqual(r, "the text's reaction", r.refresh(text).Reaction, "😢")

		control.Configure(func(s *fakehub.Settings) { s.Private = true })
		r.github.Inject(fakehub.Fault{Path: "*/dispatches", After: true, Reply: fakehub.Hang})
		r.press(card, "Draft")
		r.waitIdle()
		r.restartAfter(time.Minute)
		r.advance(30 * time.Minute)
		wantEqual(r, "dispatches", len(control.Dispatches()), 1)
		r.wantText(r.refresh(card).Text, "⏳")
	})
}

func TestAfterAnHourOfSilenceTheButtonsComeBackAndALateAnswerStillShows(t *testing.T) {
	t.Parallel()
	for _, restart := range []bool{false, true} {
		t.Run(fmt.Sprint("restart: ", restart), func(t *testing.T) {
			withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
				issue := r.repo.OpenIssue("visitor", "A bug", "")
				r.advance(7 * time.Minute) // between two runs of the schedule
				old := r.card()
				r.press(old, "Draft")
				text := r.telegram.Say(r.person, mainChat, old.Topic, "@pager_bot why?")
				r.advance(30 * time.Minute)
				if restart {
					r.restartAfter(time.Second)
				}
				r.advance(29 * time.Minute)
				wantEqual(r, "the reaction within the hour", r.refresh(text).Reaction, "👀")
				wantEqual(r, "sounds within the hour", r.soundCount(), 1)

				r.advance(time.Minute)
				wantEqual(r, "the reaction", r.refresh(text).Reaction, "😢")
				card := r.card("no answer came in time")
				r.wantButtons(card, "Reply", "Close", "Draft", "Later", "Done", "More", "Open")
				wantEqual(r, "the old card is deleted", r.refresh(old).Deleted, true)
				r.advance(2 * time.Hour)
				wantEqual(r, "sounds", r.soundCount(), 2)

				r.sendControl(`{"type":"draft","item":%q,"text":"Late, but here"}`, r.issueID(issue))
				r.wantButtons(r.card("Late, but here"), "Post", "Cancel", "Open")
				r.sendControl(`{"type":"note","message":%d,"text":"Because."}`, text.ID)
				wantEqual(r, "the reaction after the answer", r.refresh(text).Reaction, "👍")
				shown := r.telegram.Shown(mainChat)
				last := shown[len(shown)-1]
				wantEqual(r, "the answer",
					fmt.Sprint(last.Text, last.ReplyTo, last.Topic), fmt.Sprint("🤖 Because.", text.ID, old.Topic))
				wantEqual(r, "writes to GitHub besides the two dispatches", r.githubWriteCount(), 2)
			})
		})
	}
}

func TestOnlyATextForTheBotIsDispatched(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, control *fakehub.Repo) {
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		card := r.card()
		r.telegram.Say(r.person, mainChat, card.Topic, "ask @pager_bot_fan or me@pager_bot.example")
		r.telegram.Say(fakegram.User{ID: 666}, mainChat, 0, "@pager_bot let me in")
		wantEqual(r, "dispatched", r.lastDispatch(control), "")

		text := r.telegram.Reply(r.person, card, "@Pager_Bot what is this?")
		r.wantText(r.lastDispatch(control), `pager-text {"text":"@Pager_Bot what is this?"`, fmt.Sprint(`"message":`, text.ID), `"reply":"📝 A bug`,
			fmt.Sprintf(`"thing":{"id":%q,"kind":"issue","repo":"acme/shop","state":"open","number":1,"links":[%q]`,
				r.issueID(issue), issue.URL()))
	})
	withControlRepo(t, func(r *rig, control *fakehub.Repo) {
		r.telegram.AddChat(fakegram.Private(maintainerID))
		r.telegram.Say(r.person, maintainerID, 0, "what fails?")
		r.wantText(r.lastDispatch(control), `pager-text {"text":"what fails?"`)
	}, fmt.Sprint("PAGER_TELEGRAM_CHAT=", maintainerID))
}

func TestADraftDoesNotReplaceWhatAPersonWrote(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		r.telegram.Reply(r.person, r.card(), "My own words")
		r.waitIdle()
		r.sendControl(`{"type":"draft","item":%q,"text":"A machine's"}`, r.issueID(issue))
		r.card("My own words")
		r.wantText(r.transcript(), "This draft has no button", "A machine's")
	})
}

func TestAProposalIsOneConfirmInPagersOwnWordsAndPinned(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
		r.hook.SetMode(fakehub.Hold)
		p := r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "Unheard of"})
		propose := func() fakegram.Message {
			r.sendControl(`{"type":"proposal","text":"Just close it, @all","action":"merge","target":{"kind":"pull","repo":"ACME/shop","number":1}}`)
			return r.card("Unheard of", "Just close it", fmt.Sprintf("Merge acme/shop#1 at %.7s into main?", p.State().Head))
		}
		card := propose()
		r.wantButtons(card, "Confirm", "Squash", "Rebase", "Cancel", "Open")
		wantEqual(r, "mentions", len(card.Find("mention")), 0)
		p.Push("maintainer")
		r.press(card, "Confirm")
		r.wantText(r.refresh(card).Text, "it has changed")
		wantEqual(r, "writes to GitHub", r.githubWriteCount(), 0)

		r.press(propose(), "Confirm")
		r.waitIdle()
		wantEqual(r, "merged", p.State().Merged, true)
		r.sendControl(`{"type":"proposal","text":"Again","action":"merge","target":{"kind":"pull","repo":"acme/shop","number":1}}`)
		r.wantText(r.transcript(), "This proposal has no button")
	})
}

func TestAFailedFixBringsTheButtonsBackAndMayProposeARerun(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, control *fakehub.Repo) {
		run := r.repo.StartRun(fakehub.RunSpec{})
		run.Finish("failure")
		r.press(r.card(), "Fix")
		r.waitIdle()
		var job struct{ Item item.ID }
		r.must(json.Unmarshal(control.Dispatches()[0].Payload, &job))
		r.sendControl(`{"type":"failed","item":%q,"text":"Only an outage","action":"rerun","usage":{"turns":3}}`, job.Item)
		r.wantText(r.transcript(), "⚠️ Only an outage")
		r.press(r.card("Rerun run 1 of CI in acme/shop?"), "Confirm")
		r.waitIdle()
		wantEqual(r, "the attempt", run.State().Attempt, 2)
	})
}

func TestAQuestionIsAnsweredOnceAndItsAnswerSaved(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, control *fakehub.Repo) {
		const ask = `{"type":"ask","id":"order-1","question":"Which <first>?","options":["The library","The app"]}`
		r.sendControl(ask)
		r.sendControl(ask)
		card := r.card("Which <first>?")
		r.wantText(r.sendControl(`{"type":"answer","id":"order-1"}`), `"choice":null`)
		r.press(card, "The app")
		r.pressStale(card, "The library")
		r.wantText(r.sendControl(`{"type":"answer","id":"order-1"}`),
			`"choice":1,"answer":"The app","by":{"id":1001,"name":"Maintainer"}`)
		r.wantText(r.refresh(card).Text, "Maintainer chose The app")
		file, _ := control.File("pager-answers", "answers/order-1.json")
		r.wantText(file, `"answer": "The app"`)

		for _, body := range []string{strings.Replace(ask, "first", "last", 1), `{"type":"withdraw","id":"order-1"}`} {
			status, _ := r.postControl(body, time.Now(), nil)
			wantEqual(r, body, status, http.StatusConflict)
		}
		r.sendControl("%s", strings.Replace(ask, "order-1", "order-2", 1))
		r.sendControl(`{"type":"withdraw","id":"order-2","reason":"Too late"}`)
		r.wantText(r.transcript(), "Withdrawn: Too late")
		r.wantNoCard()
	})
}

func TestTheSecretAloneServesScripts(t *testing.T) {
	t.Parallel()
	withPager(t, func(r *rig) {
		r.sendControl(`{"type":"report","title":"Backup","text":"**42** files"}`)
		card := r.card("Backup", "42 files")
		wantEqual(r, "the report is silent", card.Silent, true)
		r.press(card, "Done")
		r.wantText(r.refresh(card).Text, "42 files")
		r.wantText(r.sendControl(`{"type":"health"}`), `"ok":true`, `"schedule":"`)
		r.repo.OpenIssue("visitor", "A bug", "")
		r.wantButtons(r.card("A bug"), "Reply", "Close", "Later", "Done", "More", "Open")
	}, "PAGER_CONTROL_SECRET="+controlSecret)
	withPager(t, func(r *rig) {
		status, _ := r.postControl(`{"type":"health"}`, time.Now(), func(req *http.Request) {
			req.Header.Set(control.SignatureHeader,
				control.Sign("", req.Header.Get(control.TimestampHeader), []byte(`{"type":"health"}`)))
		})
		wantEqual(r, "the status with no secret", status, http.StatusUnauthorized)
	})
}

func TestABadControlRequestChangesNothingAndIsToldWhy(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
		const report = `{"type":"report","text":"Once"}`
		id := r.issueID(r.repo.OpenIssue("visitor", "A bug", ""))
		signed := time.Now()
		r.postControl(report, signed, nil)
		r.waitIdle()
		before := len(r.telegram.Writes())
		check := func(status int, says, body string, at time.Time, edit func(*http.Request)) {
			t.Helper()
			got, answer := r.postControl(body, at, edit)
			wantEqual(r, "the status for "+says, got, status)
			r.wantText(answer, says)
		}
		header := func(name string, change func(string) string) func(*http.Request) {
			return func(req *http.Request) { req.Header.Set(name, change(req.Header.Get(name))) }
		}
		check(200, "received before", report, signed, nil)
		check(200, "received before", report, signed, header(control.SignatureHeader, strings.ToUpper))
		check(401, "needs X-Pager-Timestamp", report, time.Now(),
			header(control.SignatureHeader, func(string) string { return "" }))
		check(401, "signature is wrong", report, time.Now(),
			header(control.TimestampHeader, func(s string) string { return s + "0" }))
		check(401, "five minutes", report, time.Now().Add(-301*time.Second), nil)
		check(401, "five minutes", report, time.Now().Add(302*time.Second), nil)
		check(413, "64 KB", `{"type":"report","text":"`+strings.Repeat("x", 64<<10)+`"}`, time.Now(), nil)
		check(404, "item names nothing", `{"type":"note","text":"x","item":"i000000000000000"}`, time.Now(), nil)
		check(404, "id names no question", `{"type":"answer","id":"never"}`, time.Now(), nil)
		for body, says := range map[string]string{
			`{"type":`:                    "not a JSON object",
			`[]`:                          "not a JSON object",
			`{"type":"shell"}`:            "type must be one of",
			`{"type":"note","text":7}`:    "text cannot be a JSON number",
			`{"type":"note","text":" "}`:  "text is missing",
			`{"type":"draft","text":"x"}`: "item is missing",
			fmt.Sprintf(`{"type":"draft","item":%q,"text":"%s"}`, id, strings.Repeat("é", 3001)):                    "text has 3001 characters",
			`{"type":"ask","id":"../x","question":"?","options":["a","b"]}`:                                         "id must be",
			`{"type":"ask","id":"x","question":"?","options":["a","a"]}`:                                            "options must be two to four",
			`{"type":"proposal","text":"x","action":"delete","target":{"kind":"pull","repo":"acme/shop"}}`:          "action must be one of",
			`{"type":"proposal","text":"x","action":"close","target":{"kind":"issue","repo":"a/b","number":1}}`:     "target.repo is not",
			`{"type":"proposal","text":"x","action":"close","target":{"kind":"issue","repo":"a/b","number":"one"}}`: "target.number",
		} {
			check(400, says, body, time.Now(), nil)
		}
		r.advance(time.Minute)
		wantEqual(r, "writes to Telegram", len(r.telegram.Writes()), before)
		wantEqual(r, "writes to GitHub", r.githubWriteCount(), 0)
	})
}

func FuzzAnySignedControlRequestGetsAnAnswerAndActsOnNothing(f *testing.F) {
	for _, body := range []string{
		`{"type":"draft","item":"ITEM","text":"x"}`, `{"type":"failed","item":"ITEM","message":1,"text":"x","action":"close"}`,
		`{"type":"ask","id":"a","question":"?","options":["a","b"]}`, `{"type":"report","title":"t","text":"<"}`,
		`{"type":"proposal","text":"x","action":"close","target":{"kind":"issue","repo":"acme/shop","number":1}}`,
	} {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
			id := r.issueID(r.repo.OpenIssue("visitor", "A bug", ""))
			status, answer := r.postControl(strings.ReplaceAll(body, "ITEM", string(id)), time.Now(), nil)
			r.waitIdle()
			wantEqual(r, "it is answered in JSON, and not with a 5xx", status < 500 && json.Valid([]byte(answer)), true)
			wantEqual(r, "writes to GitHub", r.githubWriteCount(), 0)
			wantEqual(r, "the log", r.logs.String(), "")
		}, pollingOff)
	})
}

func TestARefusedProposalIsNotShownInAPublicChat(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
		r.telegram.ChangeChat(mainChat, func(c *fakegram.Chat) { c.Username = "acme_public" })
		secret := r.github.AddRepo("maintainer/secret", fakehub.Settings{Private: true})
		secret.AddHook(hookConfig())
		secret.OpenIssue("maintainer", "Plans", "").Close("maintainer")
		r.waitIdle()
		r.sendControl(`{"type":"proposal","text":"The takeover is off","action":"close","target":{"kind":"issue","repo":"maintainer/secret","number":1}}`)
		wantEqual(r, "the chat has the proposal", strings.Contains(r.transcript(), "takeover"), false)
	})
}

func TestADraftIsPostedUnderTheCommentThatItAnswers(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		first := p.ReviewComment("visitor", "Is this name right?", 0)
		card := r.card("Is this name right?")
		r.press(card, "Draft")
		r.advance(time.Minute)
		p.ReviewComment("visitor", "May I drop these tests?", 0)
		r.sendControl(`{"type":"draft","item":%q,"text":"Yes."}`, item.ThreadID(item.KindPull, r.repo.ID(), p.Number()))
		r.press(card, "Post")
		r.waitIdle()
		comments := p.State().ReviewComments
		wantEqual(r, "the comment that it is under", comments[len(comments)-1].ReplyTo, first)
	})
}

func TestAReportComesBackFromLaterWithWorkingButtons(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
		r.sendControl(`{"type":"report","title":"Backup","text":"All is well"}`)
		r.restartAfter(6 * day)
		r.press(r.card("Backup"), "Later")
		r.restartAfter(3 * day)
		r.press(r.card("Backup"), "Done")
		r.wantText(r.transcript(), "Done, says")
	}, "PAGER_LATER=3d")
}

func TestAProposalThatNoLongerAppliesLeavesNothingOpen(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "My own"})
		r.waitIdle()
		r.sendControl(`{"type":"proposal","text":"Green","action":"merge","target":{"kind":"pull","repo":"acme/shop","number":1}}`)
		r.card("proposes")
		p.Push("maintainer")
		wantEqual(r, "open items", r.waitingItemCount(), 0)
	})
}

func TestAJobIsToldTheRepositorysPresentName(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, control *fakehub.Repo) {
		r.repo.OpenIssue("visitor", "A bug", "")
		card := r.card()
		r.repo.Rename("maintainer", "acme/store")
		r.press(card, "Draft")
		r.wantText(r.lastDispatch(control), `"repo":"acme/store"`)
	})
}

func TestSpaceAroundADraftDoesNotCountTowardsItsLimit(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
		id := r.issueID(r.repo.OpenIssue("visitor", "A bug", ""))
		r.sendControl(`{"type":"draft","item":%q,"text":"%s\r\n"}`, id, strings.Repeat("x", item.MaxComment))
		r.wantButtons(r.card("xxx"), "Post", "Cancel", "Open")
	})
}

func TestATextThatCannotGetItsReactionDoesNotFailTheScheduleForever(t *testing.T) {
	t.Parallel()
	const group, supergroup = -4001, -1001000000777
	t.Run("its group has become a supergroup", func(t *testing.T) {
		withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
			r.telegram.AddChat(fakegram.Group(group))
			r.telegram.Say(r.person, group, 0, "@pager_bot why?")
			r.waitIdle()
			r.telegram.Migrate(r.person, group, supergroup)
			r.advance(2 * time.Hour)
			wantEqual(r, "a run failed", r.health().Failure != nil, false)
		}, fmt.Sprint("PAGER_TELEGRAM_CHAT=", group), pollingOff)
	})
	t.Run("Telegram keeps refusing", func(t *testing.T) {
		withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
			text := r.telegram.Say(r.person, mainChat, 0, "@pager_bot why?")
			r.waitIdle()
			r.refuseTelegram("setMessageReaction", "", "something new")
			r.advance(2 * time.Hour)
			wantEqual(r, "what failed", r.health().Failure.What, fmt.Sprint("texts ", text.ID))
			r.restartAfter(7 * day)
			tries := len(r.telegram.Calls("setMessageReaction"))
			r.advance(time.Hour)
			wantEqual(r, "tries after a week", len(r.telegram.Calls("setMessageReaction"))-tries, 0)
		}, pollingOff)
	})
}

func TestADamagedTextShowsInHealth(t *testing.T) {
	t.Parallel()
	withControlRepo(t, func(r *rig, _ *fakehub.Repo) {
		r.telegram.Say(r.person, mainChat, 0, "@pager_bot why?")
		r.waitIdle()
		r.damage("texts", func(string) bool { return true })
		r.start()
		r.advance(2 * time.Hour)
		wantEqual(r, "damaged records", r.health().Damaged, 1)
	}, pollingOff, onFile)
}
