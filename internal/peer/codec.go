package peer

import (
	"encoding"
	"encoding/json"

	"google.golang.org/grpc/mem"

	"tributary/dialect/pgerr"
)

// MaxMessageBytes bounds one encoded message. A larger one is refused with 54000.
const MaxMessageBytes = 128 << 20

// frame is an encoded message. Encoding outside gRPC keeps its errors apart from the network's.
type frame []byte

type frameCodec struct{}

func (frameCodec) Name() string { return "tributary" }

func (frameCodec) Marshal(v any) (mem.BufferSlice, error) {
	return mem.BufferSlice{mem.SliceBuffer(v.(frame))}, nil
}

func (frameCodec) Unmarshal(data mem.BufferSlice, v any) error {
	*v.(*frame) = data.Materialize()
	return nil
}

func encode[M any](message *M) (f frame, err error) {
	if binary, ok := any(message).(encoding.BinaryMarshaler); ok {
		f, err = binary.MarshalBinary()
	} else {
		f, err = json.Marshal(message)
	}
	if err == nil && len(f) > MaxMessageBytes {
		err = pgerr.New(pgerr.ProgramLimitExceeded, "a message of %d bytes exceeds the limit of %d between nodes", len(f), MaxMessageBytes)
	}
	return f, err
}

func decode[M any](f frame) (_ *M, err error) {
	defer pgerr.Recover(&err)
	message := new(M)
	if binary, ok := any(message).(encoding.BinaryUnmarshaler); ok {
		err = binary.UnmarshalBinary(f)
	} else {
		err = json.Unmarshal(f, message)
	}
	if err != nil {
		return nil, pgerr.New(pgerr.ProtocolViolation, "malformed message from another node: %v", err)
	}
	return message, nil
}
