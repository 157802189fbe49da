- mistake: components are never merged
  file: models/modes.py
  old: margin(tuple(a), tuple(b)) <= bar
  new: "False"
- mistake: the valley is measured against the higher peak
  file: models/modes.py
  old: line - np.minimum(*peaks)
  new: line - np.maximum(*peaks)
