package flow

import (
	"context"
	"errors"
	"math"
	"time"
)

// A Spec describes a flow whose input is an In. Only Name is required.
//
// The Key and Order functions, and the filters of the triggers, may be called inside a
// transaction. They must be quick and must not use the store.
type Spec[In any] struct {
	// Name is stored with each run, so it must not change while runs are under way.
	Name string

	// Key returns what a run is about, such as the id of an order. Without it, a
	// triggered run has the key of its event or row. Join, PerKey and StopOn ignore
	// runs whose key is empty.
	Key func(In) string
	// Join makes a start return the existing run if one with the same key is under way. A run
	// does not join itself. With Debounce, a run that has begun is not joined: the starts
	// that come meanwhile make one successor, which gets the last input.
	Join bool

	Together Together
	Pace     Pace
	// Order returns a start's priority. Among queued runs, the highest goes first.
	Order func(In) int

	// Policy, Tries and Timeout are the defaults for the flow's steps. They also apply
	// to the code between steps. Their zero values mean Stepped, the policy's number
	// of tries, and 5 minutes.
	Policy  Policy
	Tries   int
	Timeout time.Duration
	// FinishTimeout stops a run that has not ended this long after its first pass
	// began. Time spent sleeping counts.
	FinishTimeout time.Duration

	// On lists the triggers that start the flow, besides Start and Invoke.
	On []Trigger[In]
	// StopOn lists events that stop runs of the flow. An event stops the runs that
	// have its key, or the key from [Event.KeyedBy].
	StopOn []AnyEvent
	// OnStop is called when a run is stopped, to clean up. It can use steps as a flow
	// does. They are saved as "onStop.<name>".
	OnStop func(ctx context.Context, in In, stop Stop) error
	// OnFailure becomes a second flow, "<name>-failure", which starts when a run of
	// this one fails. It does not start when a run is stopped.
	OnFailure func(ctx context.Context, end End) error
}

// Unlimited turns off the limit Together.Max or Config.Max.
const Unlimited = math.MaxInt

// Together limits how many runs proceed at once. The others are queued.
type Together struct {
	// Max is how many of the flow's runs work at once, 10 by default. A sleeping
	// run does not count. It can be Unlimited.
	Max int
	// PerKey is how many runs of one key may have begun and not yet ended. Sleeping
	// runs count. With 1, the runs of a key go one after another.
	PerKey int
	// Group makes PerKey count the runs of all flows that name this group.
	Group string
}

// Pace controls when runs start. It applies to each key separately, and all starts
// without a key count as one key.
type Pace struct {
	// Debounce delays a start until no further start has come for this long. One run
	// then gets the last input.
	Debounce time.Duration
	// MaxDebounce is the longest that Debounce delays a start. By default there is no limit.
	MaxDebounce time.Duration
	// PerMinute is how many runs may start in any 60 seconds. The others are queued.
	PerMinute int
	// Drop makes a start over PerMinute fail with ErrDropped instead of being queued.
	Drop bool
	// Turns serves the keys in rotation when runs are queued because of Max, so that
	// one busy key cannot starve the others.
	Turns bool
}

// A Batch says when the collected starts of one key become a run. That happens when
// there are Size of them, when their inputs reach MaxValue, or when the first is Age old.
type Batch[In any] struct {
	Size int
	Age  time.Duration
	// OnStop takes the place of Spec.OnStop.
	OnStop func(ctx context.Context, in []In, stop Stop) error
}

func (s *Spec[In]) check() error {
	negativeLimit := min(s.Together.Max, s.Together.PerKey, s.Pace.PerMinute) < 0
	negativeDuration := min(s.Pace.Debounce, s.Pace.MaxDebounce, s.Timeout, s.FinishTimeout) < 0
	hasKey := s.Key != nil || len(s.On) > 0
	needsKey := s.Join || s.Together.PerKey > 0 || s.Pace.Turns || len(s.StopOn) > 0
	switch {
	case negativeLimit || negativeDuration:
		return errors.New("a limit or a duration is negative: leave it zero for the default")
	case needsKey && !hasKey:
		return errors.New("give it a Key, which Join, PerKey, Turns and StopOn need")
	case s.Pace.Drop && s.Pace.PerMinute == 0:
		return errors.New("set Pace.PerMinute, which Pace.Drop needs")
	case s.Pace.MaxDebounce > 0 && s.Pace.Debounce == 0:
		return errors.New("set Pace.Debounce, which Pace.MaxDebounce needs")
	case s.Together.Group != "" && s.Together.PerKey == 0:
		return errors.New("set Together.PerKey, which Together.Group needs")
	case s.Together.Group != "":
		return checkName("a group", s.Together.Group)
	}
	return nil
}

func (s *Spec[In]) retryConfig() (retryConfig, error) {
	options := []Option{s.Policy, Timeout(s.Timeout)}
	if s.Tries != 0 {
		options = append(options, Tries(s.Tries))
	}
	return retryConfig{}.with(options...)
}

func (b *Batch[In]) check(s *Spec[In]) error {
	switch {
	case b.Size < 1 || b.Age <= 0:
		return errors.New("give the batch a Size and an Age above zero")
	case s.Join || s.Pace.Debounce > 0:
		return errors.New("leave out Join and Debounce, which would discard a batch's inputs")
	case s.OnStop != nil:
		return errors.New("set Batch.OnStop in place of Spec.OnStop")
	}
	return nil
}
