package flow

// LeaveRoomToPark uses up the memory for parked passes, except for a number of small ones.
func LeaveRoomToPark(e *Engine, passes int) {
	e.parkedBytes.Add(int64(maxParkedBytes - passes*passOverheadBytes - passOverheadBytes/2))
}
