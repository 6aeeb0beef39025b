package fakehub

import (
	"math"
	"net/http"
)

// points is what a GraphQL operation costs: one for each hundred connections that it may
// have to read, rounded.
func points(fields []selection) int { return int(math.Round(connectionsIn(fields) / 100)) }

func connectionsIn(fields []selection) (count float64) {
	for _, s := range fields {
		first, _ := s.args["first"].(float64)
		last, _ := s.args["last"].(float64)
		ids, _ := s.args["ids"].([]any)
		if first > 0 || last > 0 {
			count++
		}
		count += max(first, last, float64(len(ids)), 1) * connectionsIn(s.children)
	}
	return count
}

// SetGraphQLCapacity makes a query time out if it names more nodes than that. GitHub gives
// up on a query after ten seconds, and how much it gets done by then varies.
func (h *Hub) SetGraphQLCapacity(nodes int) {
	defer h.lock()()
	h.maxNodes = nodes
}

func (c *call) givesUpOn(fields []selection) bool {
	for _, s := range fields {
		if ids, _ := s.args["ids"].([]any); len(ids) > c.hub.maxNodes && len(ids) <= maxNodeIDs {
			return true
		}
	}
	return false
}

// timeoutPoints is a guess. GitHub says only that a timeout costs additional points.
const timeoutPoints = 10

func (c *call) timeOut() reply {
	c.points = timeoutPoints
	return refuse(http.StatusBadGateway, "We couldn't respond to your request in time.")
}
