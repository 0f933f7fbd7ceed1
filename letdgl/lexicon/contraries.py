"""Which sememes are contrary. Lexicon files hold no relations, so this goes by the sememes' Chinese names."""

from functools import lru_cache

_PAIRS = """
    买/卖 借入/借出 借入/还 给/取 付/收 花费/赚 赚/亏损 得到/失去 留存/放弃 发送/收受 问/答 教/学习 娶/嫁
    开始/停做 开始/完结 继续/停做 启动/止动 打开/关闭 疏通/堵塞 疏通/关闭 疏通/止动 建立/消除 建立/消灭
    建立/停做 制造/消灭 安装/拆卸 安装/卸载 装载/卸载 穿戴/剥去 连接/分离 合并/分离 拴连/分离 结婚/离婚
    纳入/开除 纳入/退出 雇用/开除 任命/罢免 增多/减少 增加/削减 扩大/缩小 提高/降低 升级/降级 加快/减慢
    提早/拖延 加热/制冷 吸入/呼出 插入/拔出 推/拉 上去/下去 上移/下移 进入/出去 到达/离开 来/去 前进/后退
    出现/消失 展示/藏匿 捉住/释放 活着/死 睡/醒 哭泣/笑 成功/失败 获胜/输掉 攻打/防守 同意/反对 赞成/反对
    同意/回绝 接受/回绝 同意/禁止 承认/否认 奖励/处罚 夸奖/谴责 遵循/违背 合法/违背 喜欢/厌恶 爱恋/仇恨
    记得/忘记 相信/怀疑 喜悦/悲哀 满意/不满 乐观/悲观 免费/费用 男/女 长辈/小辈 老年/少儿 过去/将来
    上次/下次 早/迟 早期/晚期 白昼/夜 首次/最后 已经/尚未 先天/后天 长时间/短时间 上/下 左/右 前/后 内/外
    东/西 南/北 头/尾 始/末 正向/反向 正面/反面 横/纵 凸/凹 本土/外国 直接/间接 刑事/民事 大/小 多/少 长/短
    高/低 广/窄 厚/薄 深/浅 粗/纤 轻/重 快/慢 远/近 冷/热 胖/瘦 美/丑 富/穷 贵/贱 真/伪 新/旧 难/易 强/弱
    软/硬 黑/白 明/暗 干/湿 浓/淡 苦/甜 松/紧 忙/闲 空/满 繁/简 有/无 全/部 主/次 安/危 洁/龊 智/愚 能/庸
    正确/误 相同/不同 共/私 公开/隐秘 优质/劣质 有利/有弊 高等/低等 高于正常/低于正常 严重/轻微 积极/消极
    人为/天然 家养/野生 自愿/被动 临时/恒定 已婚/未婚 康健/病态 好看/难看 好吃/难吃 好听/难听 好天/坏天
    好运/倒霉
"""
_NEGATORS = "不无非没"


def _both_ways() -> dict[str, frozenset[str]]:
    pairs = [pair.split("/") for pair in _PAIRS.split()]
    pairs += [pair[::-1] for pair in pairs]
    return {name: frozenset(second for first, second in pairs if first == name) for name, _ in pairs}


_CONTRARIES = _both_ways()


@lru_cache(2**12)
def contraries(sememe: str) -> frozenset[str]:
    """Gives the listed ones, and those that HowNet's way of naming gives: 正常 and 不正常, 有效 and 无效."""
    if len(sememe) > 1 and sememe[0] in _NEGATORS:
        negated = {sememe[1:], f"有{sememe[1:]}"}
    else:
        negated = {negator + sememe.removeprefix("有") for negator in _NEGATORS} - set(_NEGATORS)
    return _CONTRARIES.get(sememe, frozenset()) | negated
