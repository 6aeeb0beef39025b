package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pager/pager/internal/control"
	"github.com/pager/pager/internal/sandbox/fakegram"
	"github.com/pager/pager/internal/sandbox/fakehub"
	"github.com/pager/pager/item"
)

const controlSecret = "a control secret that is long enough"

func controlled() []string {
	return []string{"PAGER_CONTROL_REPO=maintainer/control", "PAGER_CONTROL_SECRET=" + controlSecret}
}

func (s *stage) addControlRepo() *fakehub.Repo {
	return s.github.AddRepo("maintainer/control", fakehub.Settings{Private: true})
}

func playControlled(t *testing.T, test func(r *rig, control *fakehub.Repo), settings ...string) {
	t.Helper()
	play(t, func(r *rig) { test(r, r.addControlRepo()) }, append(controlled(), settings...)...)
}

// knock sends a request to the control door, as edit leaves it.
func (r *rig) knock(body string, signedAt time.Time, edit func(*http.Request)) (status int, answer string) {
	r.t.Helper()
	req, err := http.NewRequest(http.MethodPost, "http://"+pagerHost+"/control", strings.NewReader(body))
	r.must(err)
	timestamp := strconv.FormatInt(signedAt.Unix(), 10)
	req.Header.Set(control.TimestampHeader, timestamp)
	req.Header.Set(control.SignatureHeader, control.Sign(controlSecret, timestamp, []byte(body)))
	if edit != nil {
		edit(req)
	}
	res, err := r.network.RoundTrip(req)
	r.must(err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	r.must(err)
	return res.StatusCode, string(text)
}

// tell sends a request that must be taken, and returns the answer.
func (r *rig) tell(format string, args ...any) string {
	r.t.Helper()
	status, answer := r.knock(fmt.Sprintf(format, args...), time.Now(), nil)
	equal(r, "the status, with "+answer, status, http.StatusOK)
	r.settle()
	return answer
}

func (r *rig) dispatched(control *fakehub.Repo) string {
	r.settle()
	all := control.Dispatches()
	if len(all) == 0 {
		return ""
	}
	return all[len(all)-1].EventType + " " + string(all[len(all)-1].Payload)
}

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
			playControlled(t, func(r *rig, control *fakehub.Repo) {
				button, want := prepare(r)
				card := r.card()
				r.press(card, button)
				r.says(r.dispatched(control), "pager-"+strings.ToLower(button)+` {"item":"i`, want)
				r.says(r.now(card).Text, "⏳")
				r.offers(card, "Open")
			}, "PAGER_CONTROL_LANGUAGE=de")
		})
	}
}

func TestADispatchIsNeverRepeatedAndNeverGoesToAPublicRepository(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, control *fakehub.Repo) {
		r.repo.OpenIssue("visitor", "A bug", "")
		card := r.card()
		control.Configure(func(s *fakehub.Settings) { s.Private = false })
		r.press(card, "Draft")
		r.says(r.now(card).Text, "Could not draft a reply", "must be private")
		text := r.telegram.Say(r.person, stageChat, 0, "@pager_bot hello")
		equal(r, "the text's reaction", r.now(text).Reaction, "😢")

		control.Configure(func(s *fakehub.Settings) { s.Private = true })
		r.github.Inject(fakehub.Fault{Path: "*/dispatches", After: true, Reply: fakehub.Hang})
		r.press(card, "Draft")
		r.settle()
		r.away(time.Minute)
		r.pass(30 * time.Minute)
		equal(r, "dispatches", len(control.Dispatches()), 1)
		r.says(r.now(card).Text, "⏳")
	})
}

func TestAfterAnHourOfSilenceTheButtonsComeBackAndALateAnswerStillShows(t *testing.T) {
	t.Parallel()
	for _, restart := range []bool{false, true} {
		t.Run(fmt.Sprint("restart: ", restart), func(t *testing.T) {
			playControlled(t, func(r *rig, _ *fakehub.Repo) {
				issue := r.repo.OpenIssue("visitor", "A bug", "")
				r.pass(7 * time.Minute) // off the cron line
				old := r.card()
				r.press(old, "Draft")
				text := r.telegram.Say(r.person, stageChat, old.Topic, "@pager_bot why?")
				r.pass(30 * time.Minute)
				if restart {
					r.away(time.Second)
				}
				r.pass(29 * time.Minute)
				equal(r, "the reaction within the hour", r.now(text).Reaction, "👀")
				equal(r, "sounds within the hour", r.sounds(), 1)

				r.pass(time.Minute)
				equal(r, "the reaction", r.now(text).Reaction, "😢")
				card := r.card("no answer came in time")
				r.offers(card, "Reply", "Close", "Draft", "Later", "Ignore", "Done", "Open")
				equal(r, "the old card is deleted", r.now(old).Deleted, true)
				r.pass(2 * time.Hour)
				equal(r, "sounds", r.sounds(), 2)

				r.tell(`{"type":"draft","item":%q,"text":"Late, but here"}`, r.issueID(issue))
				r.offers(r.card("Late, but here"), "Post", "Cancel", "Open")
				r.tell(`{"type":"note","message":%d,"text":"Because."}`, text.ID)
				equal(r, "the reaction after the answer", r.now(text).Reaction, "👍")
				shown := r.telegram.Shown(stageChat)
				last := shown[len(shown)-1]
				equal(r, "the answer", fmt.Sprint(last.Text, last.ReplyTo, last.Topic), fmt.Sprint("🤖 Because.", text.ID, old.Topic))
				equal(r, "writes to GitHub besides the two dispatches", r.writes(), 2)
			})
		})
	}
}

func TestOnlyATextForTheBotIsDispatched(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, control *fakehub.Repo) {
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		card := r.card()
		r.telegram.Say(r.person, stageChat, card.Topic, "ask @pager_bot_fan or me@pager_bot.example")
		r.telegram.Say(fakegram.User{ID: 666}, stageChat, 0, "@pager_bot let me in")
		equal(r, "dispatched", r.dispatched(control), "")

		text := r.telegram.Reply(r.person, card, "@Pager_Bot what is this?")
		r.says(r.dispatched(control), `pager-text {"text":"@Pager_Bot what is this?"`, fmt.Sprint(`"message":`, text.ID), `"reply":"📝 A bug`,
			fmt.Sprintf(`"thing":{"id":%q,"kind":"issue","repo":"acme/shop","state":"open","number":1,"links":[%q]`, r.issueID(issue), issue.URL()))
	})
	playControlled(t, func(r *rig, control *fakehub.Repo) {
		r.telegram.AddChat(fakegram.Private(stageUser))
		r.telegram.Say(r.person, stageUser, 0, "what fails?")
		r.says(r.dispatched(control), `pager-text {"text":"what fails?"`)
	}, fmt.Sprint("PAGER_TELEGRAM_CHAT=", stageUser))
}

func TestADraftDoesNotReplaceWhatAPersonWrote(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, _ *fakehub.Repo) {
		issue := r.repo.OpenIssue("visitor", "A bug", "")
		r.telegram.Reply(r.person, r.card(), "My own words")
		r.settle()
		r.tell(`{"type":"draft","item":%q,"text":"A machine's"}`, r.issueID(issue))
		r.card("My own words")
		r.says(r.transcript(), "This draft has no button", "A machine's")
	})
}

func TestAProposalIsOneConfirmInPagersOwnWordsAndPinned(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, _ *fakehub.Repo) {
		r.hook.SetMode(fakehub.Hold)
		p := r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "Unheard of"})
		propose := func() fakegram.Message {
			r.tell(`{"type":"proposal","text":"Just close it, @all","action":"merge","target":{"kind":"pull","repo":"ACME/shop","number":1}}`)
			return r.card("Unheard of", "Just close it", fmt.Sprintf("Merge acme/shop#1 at %.7s into main?", p.State().Head))
		}
		card := propose()
		r.offers(card, "Confirm", "Cancel", "Open")
		equal(r, "mentions", len(card.Find("mention")), 0)
		p.Push("maintainer")
		r.press(card, "Confirm")
		r.says(r.now(card).Text, "it has changed")
		equal(r, "writes to GitHub", r.writes(), 0)

		r.press(propose(), "Confirm")
		r.settle()
		equal(r, "merged", p.State().Merged, true)
		r.tell(`{"type":"proposal","text":"Again","action":"merge","target":{"kind":"pull","repo":"acme/shop","number":1}}`)
		r.says(r.transcript(), "This proposal has no button")
	})
}

func TestAFailedFixBringsTheButtonsBackAndMayProposeARerun(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, control *fakehub.Repo) {
		run := r.repo.StartRun(fakehub.RunSpec{})
		run.Finish("failure")
		r.press(r.card(), "Fix")
		r.settle()
		var job struct{ Item item.ID }
		r.must(json.Unmarshal(control.Dispatches()[0].Payload, &job))
		r.tell(`{"type":"failed","item":%q,"text":"Only an outage","action":"rerun","usage":{"turns":3}}`, job.Item)
		r.says(r.transcript(), "⚠️ Only an outage")
		r.press(r.card("Rerun run 1 of CI in acme/shop?"), "Confirm")
		r.settle()
		equal(r, "the attempt", run.State().Attempt, 2)
	})
}

func TestAQuestionIsAnsweredOnceAndItsAnswerSaved(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, control *fakehub.Repo) {
		const ask = `{"type":"ask","id":"order-1","question":"Which <first>?","options":["The library","The app"]}`
		r.tell(ask)
		r.tell(ask)
		card := r.card("Which <first>?")
		r.says(r.tell(`{"type":"answer","id":"order-1"}`), `"choice":null`)
		r.press(card, "The app")
		r.pressStale(card, "The library")
		r.says(r.tell(`{"type":"answer","id":"order-1"}`), `"choice":1,"answer":"The app","by":{"id":1001,"name":"Maintainer"}`)
		r.says(r.now(card).Text, "Maintainer chose The app")
		file, _ := control.File("pager-answers", "answers/order-1.json")
		r.says(file, `"answer": "The app"`)

		for _, body := range []string{strings.Replace(ask, "first", "last", 1), `{"type":"withdraw","id":"order-1"}`} {
			status, _ := r.knock(body, time.Now(), nil)
			equal(r, body, status, http.StatusConflict)
		}
		r.tell("%s", strings.Replace(ask, "order-1", "order-2", 1))
		r.tell(`{"type":"withdraw","id":"order-2","reason":"Too late"}`)
		r.says(r.transcript(), "Withdrawn: Too late")
		r.noCard()
	})
}

func TestTheSecretAloneServesScripts(t *testing.T) {
	t.Parallel()
	play(t, func(r *rig) {
		r.tell(`{"type":"report","title":"Backup","text":"**42** files"}`)
		card := r.card("Backup", "42 files")
		equal(r, "the report is silent", card.Silent, true)
		r.press(card, "Done")
		r.says(r.now(card).Text, "42 files")
		r.says(r.tell(`{"type":"health"}`), `"ok":true`, `"schedule":"`)
		r.repo.OpenIssue("visitor", "A bug", "")
		r.offers(r.card("A bug"), "Reply", "Close", "Later", "Ignore", "Done", "Open")
	}, "PAGER_CONTROL_SECRET="+controlSecret)
	play(t, func(r *rig) {
		status, _ := r.knock(`{"type":"health"}`, time.Now(), func(req *http.Request) {
			req.Header.Set(control.SignatureHeader, control.Sign("", req.Header.Get(control.TimestampHeader), []byte(`{"type":"health"}`)))
		})
		equal(r, "the status with no secret", status, http.StatusUnauthorized)
	})
}

func TestABadControlRequestChangesNothingAndIsToldWhy(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, _ *fakehub.Repo) {
		const report = `{"type":"report","text":"Once"}`
		id := r.issueID(r.repo.OpenIssue("visitor", "A bug", ""))
		signed := time.Now()
		r.knock(report, signed, nil)
		r.settle()
		before := len(r.telegram.Writes())
		check := func(status int, says, body string, at time.Time, edit func(*http.Request)) {
			t.Helper()
			got, answer := r.knock(body, at, edit)
			equal(r, "the status for "+says, got, status)
			r.says(answer, says)
		}
		header := func(name string, change func(string) string) func(*http.Request) {
			return func(req *http.Request) { req.Header.Set(name, change(req.Header.Get(name))) }
		}
		check(200, "received before", report, signed, nil)
		check(200, "received before", report, signed, header(control.SignatureHeader, strings.ToUpper))
		check(401, "needs X-Pager-Timestamp", report, time.Now(), header(control.SignatureHeader, func(string) string { return "" }))
		check(401, "signature is wrong", report, time.Now(), header(control.TimestampHeader, func(s string) string { return s + "0" }))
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
		r.pass(time.Minute)
		equal(r, "writes to Telegram", len(r.telegram.Writes()), before)
		equal(r, "writes to GitHub", r.writes(), 0)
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
		playControlled(t, func(r *rig, _ *fakehub.Repo) {
			id := r.issueID(r.repo.OpenIssue("visitor", "A bug", ""))
			status, answer := r.knock(strings.ReplaceAll(body, "ITEM", string(id)), time.Now(), nil)
			r.settle()
			equal(r, "it is answered in JSON, and not with a 5xx", status < 500 && json.Valid([]byte(answer)), true)
			equal(r, "writes to GitHub", r.writes(), 0)
			equal(r, "the log", r.logs.String(), "")
		}, unpolled)
	})
}

func TestARefusedProposalIsNotShownInAPublicChat(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, _ *fakehub.Repo) {
		r.telegram.ChangeChat(stageChat, func(c *fakegram.Chat) { c.Username = "acme_public" })
		secret := r.github.AddRepo("maintainer/secret", fakehub.Settings{Private: true})
		secret.AddHook(stageHook())
		secret.OpenIssue("maintainer", "Plans", "").Close("maintainer")
		r.settle()
		r.tell(`{"type":"proposal","text":"The takeover is off","action":"close","target":{"kind":"issue","repo":"maintainer/secret","number":1}}`)
		equal(r, "the chat has the proposal", strings.Contains(r.transcript(), "takeover"), false)
	})
}

func TestADraftIsPostedUnderTheCommentThatItAnswers(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, _ *fakehub.Repo) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "visitor", Title: "A change"})
		first := p.ReviewComment("visitor", "Is this name right?", 0)
		card := r.card("Is this name right?")
		r.press(card, "Draft")
		r.pass(time.Minute)
		p.ReviewComment("visitor", "May I drop these tests?", 0)
		r.tell(`{"type":"draft","item":%q,"text":"Yes."}`, item.ThreadID(item.KindPull, r.repo.ID(), p.Number()))
		r.press(card, "Post")
		r.settle()
		comments := p.State().ReviewComments
		equal(r, "the comment that it is under", comments[len(comments)-1].ReplyTo, first)
	})
}

func TestAReportThatWasPutOffComesBackAlive(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, _ *fakehub.Repo) {
		r.tell(`{"type":"report","title":"Backup","text":"All is well"}`)
		r.away(6 * day)
		r.press(r.card("Backup"), "Later")
		r.away(3 * day)
		r.press(r.card("Backup"), "Done")
		r.says(r.transcript(), "Done, says")
	}, "PAGER_LATER=3d")
}

func TestAProposalThatNoLongerAppliesLeavesNothingOpen(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, _ *fakehub.Repo) {
		p := r.repo.OpenPull(fakehub.PullSpec{By: "maintainer", Title: "My own"})
		r.settle()
		r.tell(`{"type":"proposal","text":"Green","action":"merge","target":{"kind":"pull","repo":"acme/shop","number":1}}`)
		r.card("proposes")
		p.Push("maintainer")
		equal(r, "open items", r.waiting(), 0)
	})
}

func TestAJobIsToldTheRepositorysPresentName(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, control *fakehub.Repo) {
		r.repo.OpenIssue("visitor", "A bug", "")
		card := r.card()
		r.repo.Rename("maintainer", "acme/store")
		r.press(card, "Draft")
		r.says(r.dispatched(control), `"repo":"acme/store"`)
	})
}

func TestSpaceAroundADraftDoesNotCountTowardsItsLimit(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, _ *fakehub.Repo) {
		id := r.issueID(r.repo.OpenIssue("visitor", "A bug", ""))
		r.tell(`{"type":"draft","item":%q,"text":"%s\r\n"}`, id, strings.Repeat("x", item.MaxComment))
		r.offers(r.card("xxx"), "Post", "Cancel", "Open")
	})
}

func TestATextThatCannotGetItsReactionDoesNotFailTheScheduleForever(t *testing.T) {
	t.Parallel()
	const group, supergroup = -4001, -1001000000777
	t.Run("its group has become a supergroup", func(t *testing.T) {
		playControlled(t, func(r *rig, _ *fakehub.Repo) {
			r.telegram.AddChat(fakegram.Group(group))
			r.telegram.Say(r.person, group, 0, "@pager_bot why?")
			r.settle()
			r.telegram.Migrate(r.person, group, supergroup)
			r.pass(2 * time.Hour)
			equal(r, "a run failed", r.health().Failure != nil, false)
		}, fmt.Sprint("PAGER_TELEGRAM_CHAT=", group), unpolled)
	})
	t.Run("Telegram keeps refusing", func(t *testing.T) {
		playControlled(t, func(r *rig, _ *fakehub.Repo) {
			text := r.telegram.Say(r.person, stageChat, 0, "@pager_bot why?")
			r.settle()
			r.refuse("setMessageReaction", "", "something new")
			r.pass(2 * time.Hour)
			equal(r, "what failed", r.health().Failure.What, fmt.Sprint("texts ", text.ID))
			r.away(7 * day)
			tries := len(r.telegram.Calls("setMessageReaction"))
			r.pass(time.Hour)
			equal(r, "tries after a week", len(r.telegram.Calls("setMessageReaction"))-tries, 0)
		}, unpolled)
	})
}

func TestADamagedTextShowsInHealth(t *testing.T) {
	t.Parallel()
	playControlled(t, func(r *rig, _ *fakehub.Repo) {
		r.telegram.Say(r.person, stageChat, 0, "@pager_bot why?")
		r.settle()
		r.damage("texts", func(string) bool { return true })
		r.up()
		r.pass(2 * time.Hour)
		equal(r, "damaged records", r.health().Damaged, 1)
	}, unpolled, onFile)
}
